//! The rendered objects: a list, the whole text, and a search over both.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_protocol::{Location, Object, Question, Rendered, Source, Story};
use yew::prelude::*;

use super::code::{Code, Fold, Reveal};
use super::controls::{Empty, Export, IconButton, arrow_keys, tab_stop, typed, use_kept_in_view};
use super::hunks::{self, Hunk};
use super::icon::Icon;
use super::line_origin::{AffectedBar, LineOrigin};
use super::search;
use super::split::Split;
use crate::effects::explain::use_answer;
use crate::state::{Tab, ViewAction};
use crate::store::use_store;

/// An object's place in the list: what runs, then the rest, then CRDs. The text keeps Helm's order.
fn rank(object: &Object) -> u8 {
    let runs = ["Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job", "Pod"].contains(&&*object.kind);
    if object.folded { 2 } else { u8::from(!runs || object.hook) }
}

/// Where the reader is in the text.
#[derive(PartialEq)]
struct Cursor {
    line: u32,
    reveal: Option<Reveal>,
    /// Whether the reader wants to know where the line comes from.
    shows_origin: bool,
}

enum Move {
    /// The reader put the cursor on this line.
    Clicked(u32),
    ToObject(u32),
    ToMatch(u32),
    /// To a line that the selected value affects.
    ToAffected(u32),
    /// The text changed, which took the line to this one, or away.
    Shifted(Option<u32>),
    StopExplaining,
}

impl Cursor {
    /// On the first object of the list, which is what people come for.
    fn opening(objects: &[Object]) -> Self {
        let first = objects.iter().min_by_key(|object| rank(object));
        let line = first.map(|object| object.first_line).filter(|line| *line > 1);
        Self {
            line: line.unwrap_or(0),
            reveal: line.map(|line| Reveal { line, at_top: true, count: 0 }),
            shows_origin: false,
        }
    }
}

impl Reducible for Cursor {
    type Action = Move;

    fn reduce(self: Rc<Self>, action: Move) -> Rc<Self> {
        let count = self.reveal.map_or(0, |reveal| reveal.count + 1);
        let to = |line, at_top, shows_origin| Self { line, reveal: Some(Reveal { line, at_top, count }), shows_origin };
        Rc::new(match action {
            Move::Clicked(line) => Self { line, shows_origin: true, ..*self },
            Move::ToObject(line) => to(line, true, false),
            Move::ToMatch(line) => to(line, false, self.shows_origin),
            Move::ToAffected(line) => to(line, false, true),
            Move::Shifted(Some(line)) => Self { line, ..*self },
            Move::Shifted(None) | Move::StopExplaining => Self { shows_origin: false, ..*self },
        })
    }
}

fn folds(objects: &[Object]) -> Vec<Fold> {
    let fold = |object: &Object| Fold {
        label: object.name.clone(),
        first_line: object.first_line,
        last_line: object.last_line,
    };
    objects.iter().filter(|object| object.folded).map(fold).collect()
}

#[derive(Properties, PartialEq)]
pub struct ManifestsProps {
    pub rendered: Rc<Rendered>,
}

#[component]
pub fn Manifests(ManifestsProps { rendered }: &ManifestsProps) -> Html {
    let store = use_store();
    let cursor = use_reducer(|| Cursor::opening(&rendered.objects));
    let query = use_state(AttrValue::default);
    let matches =
        use_memo((rendered.manifest.clone(), (*query).clone()), |(text, query)| search::matching_lines(text, query));
    let moved = use_callback(cursor.dispatcher(), |action, cursor| cursor.dispatch(action));
    let found = matches.clone();
    let go = moved.clone();
    use_effect_with((*query).clone(), move |_| {
        found.first().into_iter().for_each(|&line| go.emit(Move::ToMatch(line)))
    });
    let go = moved.clone();
    use_effect_with(store.view.line, move |link| link.iter().for_each(|&(line, _)| go.emit(Move::ToAffected(line))));
    let line = cursor.line;
    let on_patch = moved.filter_reform(move |(old, hunks): (Arc<String>, Vec<Hunk>)| {
        let shifted = hunks::follow(&old, &hunks, line);
        (line > 1 && shifted != Some(line)).then_some(Move::Shifted(shifted))
    });
    super::inspector::use_output_of_open_file(rendered, line, cursor.shows_origin, moved.reform(Move::ToObject));
    let selected = store.view.value.as_ref();
    let story =
        use_answer::<Story>(selected.filter(|_| store.view.tab == Tab::Manifests).cloned().map(Question::Story));
    let story = story.filter(|story| Some(&story.path) == selected);
    // Until the new text is explained, the numbers are those of the old one, and the marks move with the text.
    let affected = story.as_ref().map(|story| story.lines.clone()).unwrap_or_default();

    let objects = &rendered.objects;
    let current = objects.partition_point(|object| object.first_line <= cursor.line).saturating_sub(1);
    let Some(object) = objects.get(current) else {
        return html!(<Empty title="No objects">{"With these values, no template renders anything."}</Empty>);
    };
    let found = matches.clone();
    let go = moved.clone();
    let step = Callback::from(move |forward| {
        search::step(&found, line, forward).into_iter().for_each(|line| go.emit(Move::ToMatch(line)))
    });
    let on_enter = step.filter_reform(|event: KeyboardEvent| (event.key() == "Enter").then(|| !event.shift_key()));
    let tally = match matches.binary_search(&line) {
        Ok(index) => format!("{} of {}", index + 1, matches.len()),
        Err(_) => format!("{} found", matches.len()),
    };
    let template = Location { source: Source::Chart(object.file.clone()), line: None };
    let searched = query.setter();

    let first = html! {
        <ObjectList {rendered} {current} matches={(!query.is_empty()).then(|| matches.clone())} moved={&moved} />
    };
    let second = html! {
        <Code
            label="Manifests" text={rendered.manifest.clone()} folds={folds(objects)} highlight={&*query}
            reveal={cursor.reveal} on_cursor={moved.reform(Move::Clicked)} {affected}
            on_patch={move |patch| _ = on_patch.emit(patch)}
        />
    };
    let first = html!(<Split name="objects" label="the list of objects" percent={30} {first} {second} />);
    let second = html! {
        <LineOrigin {rendered} {line} is_open={cursor.shows_origin} on_close={moved.reform(|()| Move::StopExplaining)} />
    };
    html! {
        <>
            <div class="bar plain">
                <input
                    type="search" aria-label="Search the manifests" placeholder="Search the manifests"
                    spellcheck="false"
                    oninput={move |event| searched.set(typed(&event).into())}
                    onkeydown={move |event| _ = on_enter.emit(event)}
                />
                if !query.is_empty() {
                    <output class="hint">{tally}</output>
                    <IconButton
                        icon={Icon::UP} label="Previous match" disabled={matches.is_empty()} repeats=true
                        onclick={step.reform(|_| false)}
                    />
                    <IconButton
                        icon={Icon::DOWN} label="Next match" disabled={matches.is_empty()} repeats=true
                        onclick={step.reform(|_| true)}
                    />
                }
                <span class="spacer" />
                <IconButton
                    icon={Icon::FILE} label={format!("Open {}", object.file)}
                    disabled={!store.work.files.contains_key(&object.file)}
                    onclick={store.sends(ViewAction::Jump(template))}
                />
                <Export
                    what="Manifests" file_name={format!("{}.yaml", rendered.chart.name)}
                    text={rendered.manifest.clone()} raw={rendered.raw_manifest.clone()}
                />
            </div>
            if let Some(story) = story {
                <AffectedBar {story} {line} on_step={moved.reform(Move::ToAffected)} />
            }
            <Split name="origin" label="the manifests" percent={70} stacked=true {first} {second} />
        </>
    }
}

#[derive(Properties, PartialEq)]
struct ObjectListProps {
    rendered: Rc<Rendered>,
    current: usize,
    /// During a search, the lines found. Objects with none are left out.
    matches: Option<Rc<Vec<u32>>>,
    moved: Callback<Move>,
}

#[component]
fn ObjectList(ObjectListProps { rendered, current, matches, moved }: &ObjectListProps) -> Html {
    let list = use_kept_in_view(*current);
    let of_rank = |wanted| rendered.objects.iter().enumerate().filter(move |(_, object)| rank(object) == wanted);
    let listed = (0..3).flat_map(of_rank).map(|(index, object)| {
        (index == *current, object, matches.as_ref().map(|lines| search::within(lines, object)))
    });
    let listed: Vec<_> = listed.filter(|(.., found)| found.is_none_or(|lines| !lines.is_empty())).collect();
    if listed.is_empty() {
        return html!(<Empty title="No object matches" />);
    }
    let stop = listed.iter().find(|(selected, ..)| *selected).unwrap_or(&listed[0]).1.first_line;
    let item = |&(selected, object, found): &(bool, &Object, Option<&[u32]>)| {
        let first_match = found.map(|lines| lines[0]);
        let start = object.first_line;
        let onclick = moved.reform(move |_| first_match.map_or(Move::ToObject(start), Move::ToMatch));
        let name = if object.name.is_empty() { &object.file } else { &object.name };
        html! {
            <button
                role="option" aria-selected={selected.to_string()} tabindex={tab_stop(start == stop)}
                title={format!("{name}\n{}", object.file)} {onclick}
            >
                <span>{name}</span>
                if let Some(lines) = found {
                    <span class="badge found">{lines.len()}</span>
                }
            </button>
        }
    };
    let groups = listed.chunk_by(|(_, one, _), (_, next, _)| (&one.kind, one.hook) == (&next.kind, next.hook));
    let groups = groups.map(|group| {
        let Object { kind, hook, .. } = group[0].1;
        let label = format!("{}{}", if kind.is_empty() { "No kind" } else { kind }, if *hook { " (hook)" } else { "" });
        html! {
            <div role="group" aria-label={label.clone()}>
                <h3 aria-hidden="true">{label}</h3>
                {for group.iter().map(item)}
            </div>
        }
    });
    html! {
        <div class="list object-list" role="listbox" aria-label="Objects" ref={list} onkeydown={arrow_keys()}>
            {for groups}
        </div>
    }
}
