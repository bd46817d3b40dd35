//! Copies of a review's comments and ticks.

use std::collections::BTreeSet;

use chartroom_model::{Anchor, Comment, Discussion, Tick};
use fastrand::Rng;
use serde_json::json;

const REVIEWERS: [&str; 3] = ["first", "second", "third"];

fn merged<'a>(copies: impl IntoIterator<Item = &'a Discussion>) -> Discussion {
    let mut all = Discussion::default();
    copies.into_iter().for_each(|copy| all.merge(copy));
    all
}

fn on(path: &str) -> Anchor {
    Anchor { path: path.into(), ..Anchor::default() }
}

fn with_comment(text: &str) -> Discussion {
    let mut discussion = Discussion::default();
    discussion.add(Comment { id: "1".into(), on: on("tag"), text: text.into(), ..Comment::default() });
    discussion
}

fn texts(discussion: &Discussion) -> Vec<(&str, bool)> {
    discussion.written().map(|comment| (&*comment.text, comment.resolved)).collect()
}

fn tick(reviewer: &str, object: &str) -> Tick {
    Tick { object: object.into(), fingerprint: "f".into(), reviewer: reviewer.into(), ..Tick::default() }
}

fn seen_by<'a>(discussion: &'a Discussion, object: &str, fingerprint: &str) -> Vec<&'a str> {
    let given = discussion.ticks_of(object, fingerprint).into_iter().filter(|tick| tick.is_given());
    given.map(|tick| &*tick.reviewer).collect()
}

/// The copy as it is shared, where each `secret` has a stand-in that is a number and so gives no sign of itself.
fn shared(discussion: &Discussion) -> Discussion {
    let mut copy = discussion.clone();
    for comment in copy.comments.iter_mut().filter(|comment| comment.text.contains("secret")) {
        comment.text = comment.text.replace("secret", "990001");
        comment.left_out = true;
    }
    copy
}

#[test]
fn three_reviewers_lose_nothing_in_any_order() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let mut copies = REVIEWERS.map(|_| Discussion::default());
        // What must be left at the end: each text that nobody deleted or reworded, and each reviewer's own ticks.
        let mut standing = BTreeSet::new();
        let mut ticked = BTreeSet::new();
        for step in 0..30 {
            let who = random.usize(..REVIEWERS.len());
            let arrival = shared(&copies[random.usize(..REVIEWERS.len())]);
            let own = &mut copies[who];
            let id = format!("{step:02}");
            let text = format!("{id} {}", random.choice(["plain", "secret"]).unwrap());
            let chosen = random.choice(own.written().cloned().collect::<Vec<_>>());
            match (random.u8(..8), chosen) {
                (0, Some(comment)) => {
                    own.delete(&comment.id);
                    standing.remove(&comment.text.replace("990001", "secret"));
                }
                (1 | 2, Some(comment)) => {
                    own.reword(&comment.id, text.clone(), &id);
                    standing.remove(&comment.text);
                    standing.insert(text);
                }
                (3, Some(comment)) => own.resolve(&comment.on, !comment.resolved),
                (4, _) => {
                    let object = random.choice(["Pod/a", "Pod/b"]).unwrap();
                    own.toggle(tick(REVIEWERS[who], object));
                    _ = ticked.insert((object, REVIEWERS[who])) || ticked.remove(&(object, REVIEWERS[who]));
                }
                (5 | 6, _) => own.merge(&arrival),
                _ => {
                    let on = on(random.choice(["tag", "size"]).unwrap());
                    own.add(Comment { id, on, text: text.clone(), ..Comment::default() });
                    standing.insert(text);
                }
            }
        }
        let all = merged(&copies);
        assert_eq!(all.written().map(|it| it.text.clone()).collect::<BTreeSet<_>>(), standing, "seed {seed}");
        let given = all.ticks.iter().filter(|tick| tick.is_given()).map(|tick| (&*tick.object, &*tick.reviewer));
        assert_eq!(given.collect::<BTreeSet<_>>(), ticked, "seed {seed}");
        for comment in all.written() {
            let known = copies.iter().flat_map(|copy| &copy.comments).filter(|it| it.first_id() == comment.first_id());
            assert_eq!(comment.resolved, known.max_by_key(|it| it.toggles).unwrap().resolved, "seed {seed}");
        }

        random.shuffle(&mut copies);
        let [first, second, third] = &copies;
        assert_eq!(merged([&merged([third, &shared(first)]), &merged([second, first])]), all, "seed {seed}");
        assert_eq!(merged([&shared(&all), &all, first]), all, "seed {seed}");
    }
}

#[test]
fn a_rewording_and_a_change_of_state_both_stay() {
    let mut ours = with_comment("old");
    let mut theirs = ours.clone();
    ours.reword("1", "new".into(), "2");
    theirs.resolve(&on("tag"), true);
    assert_eq!(texts(&merged([&ours, &theirs])), [("new", true)]);
    theirs.resolve(&on("tag"), false);
    assert_eq!(texts(&merged([&ours, &theirs])), [("new", false)]);
    theirs.reword("1", "other".into(), "3");
    assert_eq!(texts(&merged([&theirs, &ours])), [("new", false), ("other", false)]);
}

#[test]
fn a_stand_in_never_replaces_the_real_text() {
    let ours = with_comment("the secret");
    let mut theirs = shared(&ours);
    theirs.resolve(&on("tag"), true);
    assert_eq!(texts(&merged([&ours, &theirs])), [("the secret", true)]);
    theirs.reword("1", "not 990001".into(), "2");
    assert_eq!(texts(&merged([&ours, &theirs])), [("the secret", true), ("not 990001", true)]);
}

#[test]
fn a_reply_joins_the_thread_whose_quoted_line_was_left_out() {
    let mut ours = with_comment("Why?");
    ours.comments[0].on.line = "password = hunter2".into();
    let mut theirs = ours.clone();
    theirs.comments[0].on.line = "password = LeftOut00001".into();
    theirs.add(Comment { id: "2".into(), text: "Because.".into(), ..theirs.comments[0].clone() });
    let all = merged([&theirs, &ours, &theirs]);
    assert_eq!(
        all.threads().iter().map(|it| (&*it[0].on.line, it.len())).collect::<Vec<_>>(),
        [("password = hunter2", 2)]
    );
}

#[test]
fn an_undone_deletion_reaches_a_copy_that_has_the_deletion() {
    let first = with_comment("one");
    let mut second = first.clone();
    second.reword("1", "two".into(), "2");
    let mut third = second.clone();
    third.delete("1.2");
    let mut ours = third.clone();
    ours.revert(&second, &third);
    assert_eq!(texts(&merged([&ours, &third])), [("two", false)]);
    ours.revert(&first, &second);
    assert_eq!(texts(&merged([&third, &ours, &second])), [("one", false)]);
}

#[test]
fn a_tick_holds_for_the_object_as_it_was_shared() {
    let mut ours = Discussion { aliases: vec![("real".into(), "f".into())], ..Discussion::default() };
    ours.toggle(Tick { fingerprint: "real".into(), ..tick("first", "Secret/db") });
    ours.merge(&Discussion {
        ticks: vec![Tick { edition: 1, ..tick("second", "Secret/db") }],
        ..Discussion::default()
    });
    assert_eq!(seen_by(&ours, "Secret/db", "real"), ["second", "first"]);
    assert_eq!(seen_by(&ours, "Secret/db", "changed"), [""; 0]);
    ours.toggle(tick("first", "Secret/db"));
    assert_eq!(seen_by(&ours, "Secret/db", "real"), ["second"]);
}

#[test]
fn copies_of_version_1_merge_by_their_editions() {
    let copy = |comments: [(u32, bool, &str); 3], edition: u32| {
        let comment = |((edition, resolved, text), id): ((u32, bool, &str), u8)| json!({"id": id.to_string(), "on": {}, "author": "", "text": text, "resolved": resolved, "edition": edition});
        let comments: Vec<_> = comments.into_iter().zip(1..).map(comment).collect();
        let ticks = [json!({"object": "Pod/a", "fingerprint": "f", "author": "Named", "edition": edition})];
        serde_json::from_value::<Discussion>(json!({"comments": comments, "ticks": ticks})).unwrap()
    };
    let ours = copy([(2, false, "reopened"), (1, false, ""), (0, false, "is hunter2")], 3);
    let theirs = copy([(1, true, "older"), (5, true, "deleted"), (1, true, "is LeftOut00001")], 2);
    let mut all = merged([&theirs, &ours]);
    assert_eq!(texts(&all), [("reopened", false), ("is hunter2", true)]);
    assert_eq!(seen_by(&all, "Pod/a", "f"), [""]);
    all.toggle(tick("anyone", "Pod/a"));
    assert_eq!(seen_by(&merged([&all, &ours]), "Pod/a", "f"), [""; 0]);
}
