//! The table of how environments differ, for a terminal.

use chartroom_model::words::count;
use chartroom_model::{EnvironmentRow, EnvironmentTable, SourceKind};

use super::printable;

const INDENT: &str = "    ";
const GAP: usize = 2;
const MIN_COLUMN_WIDTH: usize = 16;
const MAX_CELL_LINES: usize = 6;

/// Each field has a line of its own above its cells, since paths are long.
pub fn environments(table: &EnvironmentTable) -> String {
    if table.rows.is_empty() {
        return "The environments deploy the same\n".into();
    }
    let names = &table.environments;
    let cells: Vec<Vec<_>> = table.rows.iter().map(|row| names.iter().map(|name| cell(row, name)).collect()).collect();
    let heading: Vec<_> = names.iter().map(|name| vec![name.clone()]).collect();
    let room = (super::review::width().saturating_sub(INDENT.len()) / names.len()).saturating_sub(GAP);
    let widest = cells.iter().flatten().chain(&heading).flatten().map(|line| line.chars().count()).max().unwrap_or(0);
    let width = widest.clamp(1, room.max(MIN_COLUMN_WIDTH));
    let mut text = String::new();
    let mut objects = 0;
    for (position, (row, cells)) in table.rows.iter().zip(&cells).enumerate() {
        if position == 0 || table.rows[position - 1].object_ref != row.object_ref {
            text += &format!("{}\n{}", row.object, side_by_side(&heading, width));
            objects += 1;
        }
        text.extend(row.path.as_ref().map(|path| format!("  {path}\n")));
        text += &side_by_side(cells, width);
        if table.rows.get(position + 1).is_none_or(|next| next.object_ref != row.object_ref) {
            text.push('\n');
        }
    }
    printable(&format!("{text}{} in {}\n", count(table.rows.len(), "difference"), count(objects, "object")))
}

fn cell(row: &EnvironmentRow, name: &str) -> Vec<String> {
    let Some(cell) = row.present.get(name).or(row.absent.get(name)) else { return vec!["-".into()] };
    let mut lines: Vec<_> = cell.text.lines().map(|line| line.replace('\t', " ")).collect();
    if lines.len() > MAX_CELL_LINES + 1 {
        let more = lines.drain(MAX_CELL_LINES..).count();
        lines.push(format!("and {more} more lines"));
    }
    // The chart and its user may each have a values.yaml.
    let whose = |source, file: &str| if source == SourceKind::Chart && file == "values.yaml" { "chart's " } else { "" };
    lines.extend(cell.at.first().map(|at| format!("({}{at})", whose(at.source, &at.file))));
    lines
}

/// Lines that are wider than a column are wrapped.
fn side_by_side(cells: &[Vec<String>], width: usize) -> String {
    let wrapped =
        |line: &String| line.chars().collect::<Vec<_>>().chunks(width).map(String::from_iter).collect::<Vec<_>>();
    let cells: Vec<Vec<_>> = cells.iter().map(|lines| lines.iter().flat_map(wrapped).collect()).collect();
    let line = |index: usize| {
        let parts =
            cells.iter().map(|lines| format!("{:1$}", lines.get(index).map_or("", String::as_str), width + GAP));
        format!("{INDENT}{}\n", parts.collect::<String>().trim_end())
    };
    (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
}
