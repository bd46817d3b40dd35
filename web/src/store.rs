//! How components reach the state and the worker.

use std::ops::Deref;
use std::rc::Rc;

use yew::prelude::*;

use crate::engine::Engine;
use crate::state::{Action, State};

/// The state as of this draw, and the ways to change it.
#[derive(Clone, PartialEq)]
pub struct Store {
    pub state: UseReducerHandle<State>,
    pub engine: Rc<Engine>,
    /// For explanations, which a render must not wait behind.
    pub explainer: Rc<Engine>,
    /// For fixes and migrations, which an explanation must not wait behind.
    pub fixer: Rc<Engine>,
}

impl Store {
    pub fn send(&self, action: impl Into<Action>) {
        self.state.dispatch(action.into());
    }

    /// A callback that sends the action made from its event.
    pub fn on<E, A: Into<Action>>(&self, action: impl Fn(E) -> A + 'static) -> Callback<E> {
        let dispatcher = self.state.dispatcher();
        Callback::from(move |event| dispatcher.dispatch(action(event).into()))
    }

    /// A callback that always sends `action`.
    pub fn sends<E>(&self, action: impl Into<Action>) -> Callback<E> {
        let action = action.into();
        self.on(move |_| action.clone())
    }

    /// A callback that starts an effect.
    pub fn starts<E>(&self, effect: impl Fn(&Self, E) + 'static) -> Callback<E> {
        let store = self.clone();
        Callback::from(move |event| effect(&store, event))
    }
}

impl Deref for Store {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

#[hook]
pub fn use_store() -> Store {
    use_context().expect("App provides the store")
}
