//! How environments differ in what they deploy: a row for each field, and a column for each environment.

mod cells;
mod fields;

use std::collections::BTreeMap;

use chartroom_chart::Render;
use chartroom_explain::{Explainer, FieldFinder, Renderer};
use chartroom_kube_model::{Catalog, Path};
use chartroom_model::{EnvironmentCell, EnvironmentRow, EnvironmentTable, MASK, ObjectRef};
use chartroom_secrets::{Mask, Secrets};
use serde_json::Value;

use self::cells::{Differences, places, texts};
use self::fields::{Field, differing_fields};
use crate::object::{Object, Objects};
use crate::randomness::{self, RandomField};
use crate::request::Failure;

/// One environment to compare.
pub struct RenderedEnvironment<'a> {
    /// Such as `prod`.
    pub name: &'a str,
    /// What made the render.
    pub renderer: Renderer<'a>,
    /// A traced render that succeeded.
    pub render: Render,
}

struct Column<'a> {
    name: &'a str,
    render: &'a Render,
    explainer: &'a Explainer<'a>,
    finder: FieldFinder<'a>,
}

/// An object of one environment.
#[derive(Clone)]
struct Member<'a> {
    identity: ObjectRef,
    object: &'a Object,
    /// The same with other randomness, if that differs.
    second_render: Option<&'a Object>,
}

/// One object, as each environment has it.
type Counterparts<'a> = Vec<Option<Member<'a>>>;

/// Compares renders of one chart. Secrets are masked, unless they are to be shown.
pub fn compare_environments(all: &[RenderedEnvironment], show_secrets: bool) -> Result<EnvironmentTable, Failure> {
    let explainers: Vec<_> = all.iter().map(|it| Explainer::new(it.renderer.chart, &it.render)).collect();
    let mut secrets = Secrets::default();
    explainers.iter().filter(|_| !show_secrets).for_each(|explainer| explainer.add_secrets(&mut secrets, false));
    let mask = if show_secrets { Mask::none() } else { Mask::new(secrets) };
    let environments = all.iter().map(|it| it.name.to_owned()).collect();
    let rows = rows(all, &explainers, &mask).map_err(|failure| failure.masked(&mask))?;
    Ok(EnvironmentTable { environments, rows })
}

fn rows(all: &[RenderedEnvironment], explainers: &[Explainer], mask: &Mask) -> Result<Vec<EnvironmentRow>, Failure> {
    let Some(first) = all.first() else { return Ok(Vec::new()) };
    let options = &first.renderer.options;
    let catalog = Catalog::new(options.capabilities.kube_version.as_str(), []);
    let objects = all.iter().map(|it| objects_of(it, all)).collect::<Result<Vec<_>, _>>()?;
    let mut columns = Vec::new();
    let mut members = Vec::new();
    for ((environment, explainer), [own, second]) in all.iter().zip(explainers).zip(&objects) {
        let RenderedEnvironment { name, render, .. } = environment;
        columns.push(Column { name, render, explainer, finder: FieldFinder::new(explainer) });
        let member = |(object, second_render)| Member {
            identity: Object::hook_identity(object, &catalog, &options.release.namespace),
            object,
            second_render,
        };
        members.push(own.iter().zip(randomness::pair(own, second)).map(member).collect());
    }
    let differences = Differences::default();
    let mut rows = Vec::new();
    for counterparts in join_renamed(by_identity(members), &mut columns) {
        rows.extend(rows_of(&counterparts, &mut columns, &differences, &catalog, mask)?);
    }
    Ok(rows)
}

/// The objects of an environment, and those of its second render.
fn objects_of(environment: &RenderedEnvironment, all: &[RenderedEnvironment]) -> Result<[Vec<Object>; 2], Failure> {
    let Ok(manifest) = &environment.render.manifest else { return Ok(Default::default()) };
    let joined = |Objects { resources, hooks }| [resources, hooks].concat();
    let mut objects = joined(Objects::rendered(manifest)?);
    // The files of `crds/` are large and are no templates, so only those of a subchart that some lack can differ.
    let mut crds = manifest.crds.clone();
    let others = || all.iter().flat_map(|it| &it.render.manifest);
    crds.retain(|file| !others().all(|other| other.crds.iter().any(|it| it.path == file.path)));
    objects.extend(Object::in_files(&crds));
    Ok([objects, joined(randomness::second_render(&environment.renderer, &environment.render)?)])
}

fn by_identity(members: Vec<Vec<Member>>) -> Vec<Counterparts> {
    let count = members.len();
    let mut all = Vec::<Counterparts>::new();
    let mut positions = BTreeMap::new();
    for (column, members) in members.into_iter().enumerate() {
        // A hook may have the name of an object of the release, or of another hook.
        let mut repeats = BTreeMap::<_, usize>::new();
        for member in members {
            let repeat = *repeats.entry(member.identity.clone()).and_modify(|count| *count += 1).or_default();
            let position = *positions.entry((member.identity.clone(), repeat)).or_insert(all.len());
            all.resize(all.len().max(position + 1), vec![None; count]);
            all[position][column] = Some(member);
        }
    }
    all
}

/// Joins objects whose name or namespace differs, where one template line names just one of them in each environment.
fn join_renamed<'a>(mut all: Vec<Counterparts<'a>>, columns: &mut [Column]) -> Vec<Counterparts<'a>> {
    let mut by_line = BTreeMap::<_, Vec<usize>>::new();
    for (position, counterparts) in all.iter().enumerate().filter(|(_, it)| it.iter().any(Option::is_none)) {
        let Some((column, member)) = columns.iter_mut().zip(counterparts).find_map(|(a, b)| Some((a, b.as_ref()?)))
        else {
            continue;
        };
        let Some(document) = member.object.document() else { continue };
        let lines = column.finder.lines(document, &Path::dotted("kind").0);
        let chain: Vec<_> = lines.iter().flat_map(|line| &line.chain).map(ToString::to_string).collect();
        by_line
            .entry((member.object.template.clone(), member.identity.kind.clone(), chain))
            .or_default()
            .push(position);
    }
    for positions in by_line.into_values() {
        let has_one = |column: usize| positions.iter().filter(|&&it| all[it][column].is_some()).count() <= 1;
        if (0..columns.len()).all(has_one) {
            for &other in &positions[1..] {
                for (column, member) in std::mem::take(&mut all[other]).into_iter().enumerate() {
                    all[positions[0]][column] = all[positions[0]][column].take().or(member);
                }
            }
        }
    }
    all.retain(|counterparts| !counterparts.is_empty());
    all
}

fn rows_of(
    counterparts: &Counterparts,
    columns: &mut [Column],
    differences: &Differences,
    catalog: &Catalog,
    mask: &Mask,
) -> Result<Vec<EnvironmentRow>, Failure> {
    let Some(first) = counterparts.iter().flatten().next() else { return Ok(Vec::new()) };
    let object_ref = ObjectRef { name: mask.name(&first.identity.name), ..first.identity.clone() };
    let empty = EnvironmentRow {
        object: object_ref.to_string(),
        object_ref,
        path: None,
        present: BTreeMap::new(),
        absent: BTreeMap::new(),
    };
    let objects: Vec<_> = counterparts.iter().map(|it| it.as_ref().map(|member| member.object)).collect();
    let mut rows = Vec::new();
    if objects.iter().any(Option::is_none) {
        let mut row = empty.clone();
        for ((at, object), column) in
            places(columns, differences, &objects, &Path::default()).into_iter().zip(&objects).zip(&*columns)
        {
            let (cells, text) =
                if object.is_some() { (&mut row.present, "deployed") } else { (&mut row.absent, "not deployed") };
            cells.insert(column.name.into(), EnvironmentCell { value: None, text: text.into(), at });
        }
        rows.push(row);
    }
    if objects.iter().flatten().all(|object| object.reads_like(first.object)) {
        return Ok(rows);
    }

    let members: Vec<_> = counterparts.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))).collect();
    let names: Vec<_> = members.iter().map(|(position, _)| columns[*position].name).collect();
    let jsons = members.iter().map(|(_, it)| it.object.json()).collect::<Result<Vec<_>, _>>()?;
    let masked: Vec<_> = jsons.iter().map(|json| mask.object(json)).collect();
    let random_fields = |(_, it): &(usize, &Member)| randomness::fields(catalog, it.object, it.second_render);
    let random = members.iter().map(random_fields).collect::<Result<Vec<_>, _>>()?;
    for Field { path, versions, masked } in differing_fields(&jsons, &masked) {
        if is_drawn(&first.identity, &path, &versions, &random) {
            continue;
        }
        let has_field = |position| members.iter().zip(&versions).any(|((own, _), it)| *own == position && it.is_some());
        let holders: Vec<_> = objects.iter().enumerate().map(|(at, it)| it.filter(|_| has_field(at))).collect();
        let mut places = places(columns, differences, &holders, &path);
        // A key that is itself secret has another name in the masked object.
        let shown: Vec<_> = versions
            .iter()
            .zip(masked)
            .map(|(own, masked)| own.as_ref().map(|_| masked.unwrap_or(MASK.into())))
            .collect();
        let texts = texts(&names, &versions, &shown);
        let mut row = EnvironmentRow { path: Some(mask.name(&path.to_string())), ..empty.clone() };
        for (((position, _), value), text) in members.iter().zip(shown).zip(texts) {
            let cells = if value.is_some() { &mut row.present } else { &mut row.absent };
            let at = std::mem::take(&mut places[*position]);
            cells.insert(columns[*position].name.into(), EnvironmentCell { value, text, at });
        }
        rows.push(row);
    }
    Ok(rows)
}

/// Whether the `versions` of a field differ only in what each environment draws at random.
fn is_drawn(object: &ObjectRef, path: &Path, versions: &[Option<Value>], random: &[Vec<RandomField>]) -> bool {
    // The random fields of a Secret are all under `data`.
    let mut path = path.clone();
    if object.kind == "Secret" && path.starts_with(&Path::dotted("stringData")) {
        path.0.splice(..1, Path::dotted("data").0);
    }
    let covers =
        |field: &RandomField| versions.iter().all(|it| it.is_some() && field.covers(&path, [it.as_ref(), None]));
    random.iter().all(|fields| fields.iter().any(covers))
}
