//! Draws a [`Review`]. It is a function of that data alone: it needs no store, no worker and no form.
//!
//! Within a `Commenting`, its values, objects and lines can be commented on.

mod diff;
mod fields;
mod findings;
mod object;
mod remarks;
mod sections;
mod summary;
mod value;

use std::rc::Rc;

use chartroom_model::{ObjectReview, Review, Severity, Weight};
use yew::prelude::*;

use self::diff::Style;
pub use self::findings::FindingList;
use self::object::ObjectCard;
pub use self::sections::value_changes;
use super::controls::{count, toggle, use_paged};
use super::text_field::TextField;

/// How many lines and fields are open at first. The objects past that start out closed, which keeps drawing quick.
const OPEN_ROWS: usize = 600;
/// An object with more rows than this starts out closed.
const LONG_OBJECT: usize = 150;
const OBJECTS_PER_PAGE: usize = 200;

/// The object that a link last led to, and a count that tells one visit from the next.
type Visit = Option<(String, u32)>;

#[derive(Properties, PartialEq)]
pub struct ReviewProps {
    pub review: Rc<Review>,
}

#[component]
pub fn ReviewView(ReviewProps { review }: &ReviewProps) -> Html {
    let style = use_state_eq(|| Style::Unified);
    let query = use_state_eq(String::new);
    let visit = use_state(Visit::default);
    let objects = use_memo(review.clone(), |review| review.in_order().cloned().map(Rc::new).collect::<Vec<_>>());
    let visits = use_mut_ref(|| 0);
    let on_object = use_callback((visit.setter(), query.setter()), move |object, (visit, query)| {
        query.set(String::new());
        visit.set(Some((object, visits.replace_with(|count| *count + 1))));
    });

    let wanted = query.trim().to_lowercase();
    let matches = |object: &ObjectReview| {
        let lines = object.hunks.iter().flat_map(|hunk| &hunk.lines).map(|line| &line.text);
        let mut texts = [&object.object].into_iter().chain(object.fields.iter().map(|field| &field.path)).chain(lines);
        wanted.is_empty() || texts.any(|text| text.to_lowercase().contains(&wanted))
    };
    let mut room = OPEN_ROWS;
    let mut cards = |of: Weight| {
        let listed = objects.iter().filter(|object| object.weight == of && matches(object));
        let card = |object: &Rc<ObjectReview>| {
            let rows = object.hunks.iter().map(|hunk| hunk.lines.len()).sum::<usize>().max(object.fields.len());
            let starts_open = of != Weight::Folded && rows <= room.min(LONG_OBJECT);
            room -= if starts_open { rows } else { 0 };
            let visit = visit.as_ref().filter(|(name, _)| *name == object.object).map(|(_, count)| *count);
            let key = format!("{:?} {} {}", object.namespace, object.object, object.template);
            html!(<ObjectCard {key} {object} style={*style} {starts_open} {visit} />)
        };
        listed.map(card).collect::<Vec<_>>()
    };
    let real = cards(Weight::Real);
    let unstable = cards(Weight::Unstable);
    let folded = cards(Weight::Folded);
    let real_count = real.len();
    let unstable_count = unstable.len();
    let folded_count = folded.len();
    let real = use_paged(real.into_iter(), OBJECTS_PER_PAGE);
    let is_visited =
        |of| visit.as_ref().is_some_and(|(name, _)| objects.iter().any(|it| it.object == *name && it.weight == of));
    let unchanged: Vec<_> = objects.iter().filter(|it| it.weight == Weight::Unchanged && matches(it)).collect();
    let has_changes = objects.iter().any(|object| object.weight != Weight::Unchanged);
    let choose = style.setter();
    let search = query.setter();
    let styles = [(Style::Unified, "Unified"), (Style::Split, "Side by side"), (Style::Fields, "Fields")];
    let fails = review.summary.severity == Some(Severity::Error);
    html! {
        <article class="review">
            {summary::draw(review)}
            // Where the upgrade fails, the findings say why before anything else.
            {summary::topics(&review.summary, !fails)}
            <div role={review.partial.then_some("alert")} hidden={review.findings.is_empty()}>
                <findings::Groups findings={review.findings.clone()} {on_object} />
            </div>
            {summary::topics(&review.summary, fails)}
            {sections::values(&review.value_changes)}
            <section class="objects" aria-label="Objects">
                if review.partial {
                    <p class="hint">{"What becomes of the objects is known once the new side renders."}</p>
                }
                if has_changes {
                    <div class="heading">
                        <h3>{"Objects"}</h3>
                        <TextField
                            search=true placeholder="Search the changes" value={(*query).clone()}
                            on_change={move |text| search.set(text)}
                        />
                        {toggle("Form of the changes", &styles, *style, &Callback::from(move |it| choose.set(it)))}
                    </div>
                }
                {real}
                if !wanted.is_empty() && real_count + unstable_count + folded_count == 0 {
                    <p class="hint">{"No change matches."}</p>
                }
                if unstable_count > 0 {
                    <h4>{"Changed only by fields that differ on every upgrade"}</h4>
                    <div class="unstable-objects">{for unstable}</div>
                }
                {sections::folds(&review.folded)}
                if folded_count > 0 {
                    <details class="quiet" open={is_visited(Weight::Folded)}>
                        <summary>{count(folded_count, "object")}{" with only labels, checksums or a schema changed"}</summary>
                        <div>{for folded}</div>
                    </details>
                }
                if !unchanged.is_empty() {
                    <details class="quiet">
                        <summary>{count(unchanged.len(), "unchanged object")}</summary>
                        {sections::names(unchanged.iter().map(|object| &object.object))}
                    </details>
                }
            </section>
            {sections::hooks(&review.hooks, *style)}
            {sections::notes(&review.notes, *style)}
            {sections::crds(&review.crds)}
            {sections::assumptions(&review.assumptions)}
        </article>
    }
}
