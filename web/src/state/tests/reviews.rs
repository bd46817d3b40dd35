//! Which review comments belong to, what is shared, and which release a copy of values is for.

use std::rc::Rc;

use chartroom_model::{Anchor, Comment, Tick};
use chartroom_protocol::{Opened, Target};

use super::user::{chart, values};
use crate::state::{Action, ClusterAction, DiscussionAction, State, UpgradeAction, WorkAction, Workspace};

/// An upgrade of the chart `shop`, with a comment on a value, one on an object, and a tick.
fn reviewed() -> State {
    let mut state = State::showing(Workspace::default().with_chart(chart("name: shop\nversion: 1.0.0\n")));
    state.act(WorkAction::Review(true));
    state.act(UpgradeAction::InstallCurrent);
    state.comment("1", "On a value.");
    let on = Anchor { object: "Pod/web".into(), ..Anchor::default() };
    state.discuss(DiscussionAction::Add(Comment {
        id: "2".into(),
        on,
        text: "On an object.".into(),
        ..Comment::default()
    }));
    state.discuss(DiscussionAction::Toggle(Tick { object: "Pod/web".into(), ..Tick::default() }));
    state
}

fn enter(state: &mut State, name: &str) {
    let opened = Opened { values: "password: real\n".to_owned().into(), shown: 1, ..Opened::default() };
    state.act(ClusterAction::Enter(Target { name: name.into(), namespace: "prod".into() }, Rc::new(opened)));
}

#[test]
fn preview_shares_no_installed_side_and_no_comment_on_an_object() {
    let shared = reviewed().work.preview();
    assert_eq!(*shared.spec.installed, Default::default());
    assert_eq!(shared.discussion.comments.iter().map(|it| &*it.text).collect::<Vec<_>>(), ["On a value."]);
    assert!(shared.discussion.ticks.is_empty() && !shared.reviewing);
}

#[test]
fn comments_stay_with_their_chart_their_installed_side_and_their_release() {
    let mut state = reviewed();
    state.open_chart("apiVersion: v2\nname: \"shop\"\nversion: 2.0.0\n");
    assert_eq!(state.comments().len(), 2);
    let steps: [fn(&mut State); 3] = [
        |state| state.open_chart("name: other\n"),
        |state| state.act(UpgradeAction::Clear),
        |state| enter(state, "web"),
    ];
    for step in steps {
        step(&mut state);
        assert!(state.comments().is_empty() && state.work.discussion.ticks.is_empty());
        state.act(Action::Undo);
        assert_eq!(state.comments().len(), 2);
    }
    enter(&mut state, "web");
    assert_eq!(state.comments().len(), 2);
}

#[test]
fn a_copy_of_installed_values_goes_into_the_plans_of_its_release_alone() {
    let mut state = State::showing(Workspace::default().with_chart(chart("name: shop\n")));
    state.act(WorkAction::AddValues(values("prod.yaml", "size: 1\n")));
    enter(&mut state, "web");
    state.act(WorkAction::AddValues(state.release.as_ref().unwrap().copy_of_values()));
    let planned = |state: &State| -> Vec<String> {
        let planning = state.release.as_ref().unwrap().planning(&state.work);
        planning.proposal.render.values.files.into_iter().map(|file| file.name).collect()
    };
    assert_eq!(planned(&state), ["prod.yaml", "web-1.yaml"]);
    enter(&mut state, "other");
    assert_eq!(planned(&state), ["prod.yaml"]);
    enter(&mut state, "web");
    assert_eq!(planned(&state), ["prod.yaml", "web-1.yaml"]);
}
