//! What the tests start from, and ways to act on a state.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::{Comment, Content, Files};
use chartroom_protocol::Source;

use crate::form::{Inputs, Served, ValuesFile};
use crate::state::{Action, DiscussionAction, State, WorkAction, Workspace};

pub fn files(texts: &[(&str, &str)]) -> Arc<Files> {
    Arc::new(texts.iter().map(|(path, text)| (path.to_string(), Content::Text(text.to_string().into()))).collect())
}

pub fn chart(name: &str) -> Arc<Files> {
    files(&[("Chart.yaml", name), ("templates/a.yaml", "a\n"), ("templates/b.yaml", "b\n"), ("values.yaml", "")])
}

pub fn values(name: &str, text: &str) -> ValuesFile {
    ValuesFile { name: name.into(), text: text.to_owned().into() }
}

pub fn example() -> Workspace {
    let inputs = Inputs { values: vec![values("my-values.yaml", "example: 1\n")], ..Inputs::default() };
    let work = Workspace { inputs: inputs.clone(), ..Workspace::default() }.with_chart(chart("example"));
    Workspace { example: Some(inputs.into()), ..work }
}

pub fn served(files: Arc<Files>, values: ValuesFile) -> Rc<Served> {
    Rc::new(Served { files, inputs: Inputs { values: vec![values], ..Inputs::default() }, ..Served::default() })
}

pub fn in_chart(path: &str) -> Source {
    Source::Chart(path.into())
}

pub fn in_values(name: &str) -> Source {
    Source::Values(name.into())
}

impl State {
    pub fn showing(work: Workspace) -> Self {
        let mut state = Self::default();
        state.act(Action::Start(work));
        state
    }

    pub fn act(&mut self, action: impl Into<Action>) {
        self.apply(action.into());
    }

    pub fn write(&mut self, source: Source, text: &str) {
        self.act(WorkAction::Write(source, text.to_owned().into()));
    }

    pub fn discuss(&mut self, action: DiscussionAction) {
        self.act(WorkAction::Discuss(action, format!("id{}", self.work.discussion.comments.len())));
    }

    pub fn comment(&mut self, id: &str, text: &str) {
        self.discuss(DiscussionAction::Add(Comment { id: id.into(), text: text.into(), ..Comment::default() }));
    }

    pub fn comments(&self) -> Vec<&str> {
        self.work.discussion.threads().concat().into_iter().map(|comment| &*comment.text).collect()
    }

    pub fn open_chart(&mut self, name: &str) {
        self.act(Action::OpenChart(self.work.with_chart(chart(name)), format!("Opened {name}.")));
    }
}
