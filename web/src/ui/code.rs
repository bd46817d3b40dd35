//! CodeMirror as a component. web/js/editor/editor.ts is the other half.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::Weak;

use chartroom_model::{Effect, Severity};
use chartroom_protocol::Source;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use yew::prelude::*;

use super::hunks::{self, Hunk};
use crate::bridge::{Editor, to_js};
use crate::store::use_store;

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Syntax {
    pub yaml: bool,
    /// `go` or `jinja`.
    pub actions: Option<&'static str>,
}

impl Syntax {
    pub const YAML: Self = Self { yaml: true, actions: None };
    pub const TEXT: Self = Self { yaml: false, actions: None };
}

/// An underlined line, with a message on hover.
#[derive(Clone, PartialEq, Serialize)]
pub struct Marker {
    pub line: u32,
    /// Where the underline starts.
    pub column: Option<u32>,
    pub severity: Severity,
    pub message: String,
    pub fix: Option<MarkerFix>,
}

/// A button at the end of a marker's line.
#[derive(Clone, PartialEq, Serialize)]
pub struct MarkerFix {
    pub title: String,
    /// The function that it calls.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub open: JsValue,
}

/// Lines that start out folded.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fold {
    /// Shown in their place. It also identifies the fold from one render to the next.
    pub label: String,
    pub first_line: u32,
    pub last_line: u32,
}

/// A line to scroll to.
#[derive(Clone, Copy, PartialEq)]
pub struct Reveal {
    pub line: u32,
    pub at_top: bool,
    /// Tells one request for a line from the next.
    pub count: u32,
}

#[derive(Clone, Properties, PartialEq)]
pub struct CodeProps {
    /// Names the document. A new label means another document, and a new text under the same label means a change.
    pub label: AttrValue,
    pub text: Arc<String>,
    #[prop_or(Syntax::YAML)]
    pub syntax: Syntax,
    /// With this the text can be edited.
    #[prop_or_default]
    pub on_change: Option<Callback<Arc<String>>>,
    /// Hears the line that the user has put the cursor on.
    #[prop_or_default]
    pub on_cursor: Callback<u32>,
    /// Hears the old text and what changed in it, when a new text has come from outside.
    #[prop_or_default]
    pub on_patch: Callback<(Arc<String>, Vec<Hunk>)>,
    /// With this, values and functions complete as that file sees them.
    #[prop_or_default]
    pub source: Option<Source>,
    #[prop_or_default]
    pub placeholder: &'static str,
    /// They move with the text as it is edited, until another list takes their place.
    #[prop_or_default]
    pub markers: Option<Rc<Vec<Marker>>>,
    /// The lines that a value affects.
    #[prop_or_default]
    pub affected: Rc<Vec<(u32, Effect)>>,
    #[prop_or_default]
    pub folds: Vec<Fold>,
    /// A text whose every occurrence stands out.
    #[prop_or_default]
    pub highlight: AttrValue,
    #[prop_or_default]
    pub reveal: Option<Reveal>,
    /// Of the followed files. A text that changes together with it was saved on disk, which Ctrl+Z does not undo.
    #[prop_or_default]
    pub disk_revision: String,
}

#[derive(Serialize)]
struct Document<'a> {
    label: &'a str,
    text: &'a str,
    syntax: Syntax,
    editable: bool,
    placeholder: &'a str,
    source: &'a Option<Source>,
}

/// Brings the editor from showing `old` to showing `new`. An echo is a text that came from the editor itself.
fn update(editor: &Editor, old: Option<&CodeProps>, new: &CodeProps, is_echo: bool) {
    let editable = new.on_change.is_some();
    let same = old.filter(|old| old.label == new.label);
    match same {
        Some(old) if is_echo || old.text == new.text => {}
        Some(old) => {
            let hunks = hunks::between(&old.text, &new.text);
            editor.patch(to_js(&hunks), old.disk_revision != new.disk_revision);
            new.on_patch.emit((old.text.clone(), hunks));
        }
        None => {
            let CodeProps { label, text, syntax, placeholder, source, .. } = new;
            editor.show(to_js(&Document { label, text, syntax: *syntax, editable, placeholder, source }));
        }
    }
    if same.is_none_or(|old| old.folds != new.folds) {
        editor.fold(to_js(&new.folds));
    }
    if same.is_none_or(|old| old.markers.as_ref().map(Rc::as_ptr) != new.markers.as_ref().map(Rc::as_ptr)) {
        editor.mark(to_js(&new.markers.clone().unwrap_or_default()));
    }
    if same.is_none_or(|old| !Rc::ptr_eq(&old.affected, &new.affected) && old.affected.len() + new.affected.len() > 0) {
        editor.shade(to_js(&new.affected));
    }
    if same.is_none_or(|old| old.highlight != new.highlight) {
        editor.highlight(&new.highlight);
    }
    if let Some(reveal) = new.reveal.filter(|_| same.is_none_or(|old| old.reveal != new.reveal)) {
        editor.reveal(reveal.line, reveal.at_top);
    }
}

#[component]
pub fn Code(props: &CodeProps) -> Html {
    let engine = use_store().engine;
    let parent = use_node_ref();
    let editor = use_mut_ref(|| None::<Editor>);
    let shown = use_mut_ref(|| None::<CodeProps>);
    // What the user typed comes back as a property, perhaps after they have typed more.
    let typed = use_mut_ref(Vec::<Weak<String>>::new);
    let echoes = typed.clone();

    let mount = parent.clone();
    let slot = editor.clone();
    let edited = shown.clone();
    let pointed = shown.clone();
    use_effect_with((), move |()| {
        let on_change = Closure::<dyn Fn(String)>::new(move |text: String| {
            let text = Arc::new(text);
            echoes.borrow_mut().retain(|earlier| earlier.strong_count() > 0);
            echoes.borrow_mut().push(Arc::downgrade(&text));
            let listener = edited.borrow().as_ref().and_then(|shown| shown.on_change.clone());
            listener.unwrap_or_default().emit(text);
        });
        let on_cursor = Closure::<dyn Fn(u32)>::new(move |line| {
            let listener = pointed.borrow().as_ref().map(|shown| shown.on_cursor.clone());
            listener.unwrap_or_default().emit(line);
        });
        let create = |parent| Editor::new(&parent, &engine.bridge, on_change.as_ref(), on_cursor.as_ref());
        slot.replace(mount.cast().map(create));
        move || {
            slot.take().inspect(Editor::destroy);
            drop((on_change, on_cursor));
        }
    });

    let props = props.clone();
    use_effect(move || {
        let old = shown.replace(Some(props.clone()));
        let is_echo = typed.borrow().iter().any(|text| text.as_ptr() == Arc::as_ptr(&props.text));
        // A text that has given way to another is no echo if Undo brings it back.
        if let Some(old) = old.as_ref().filter(|old| !Arc::ptr_eq(&old.text, &props.text)) {
            typed.borrow_mut().retain(|text| text.as_ptr() != Arc::as_ptr(&old.text));
        }
        editor.borrow().iter().for_each(|editor| update(editor, old.as_ref(), &props, is_echo));
    });

    html!(<div class="code" ref={parent} />)
}
