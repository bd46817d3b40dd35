//! Text that a chart brings as Markdown. web/js/markdown.ts draws it.

use std::sync::Arc;

use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::controls::toggle;
use crate::bridge;
use crate::store::use_store;

#[wasm_bindgen(js_namespace = chartroomBridge)]
extern "C" {
    #[wasm_bindgen(js_name = showMarkdown)]
    fn show_markdown(root: &HtmlElement, engine: &bridge::Engine, text: &str, is_comment: bool);
}

#[derive(Properties, PartialEq)]
pub struct MarkdownProps {
    pub text: Arc<String>,
    /// A value's comment keeps its lines, and a README is a page.
    pub is_comment: bool,
}

#[component]
pub fn Markdown(MarkdownProps { text, is_comment }: &MarkdownProps) -> Html {
    let engine = use_store().explainer;
    let root = use_node_ref();
    let drawn = root.clone();
    use_effect_with((text.clone(), *is_comment), move |(text, is_comment)| {
        drawn.cast().inspect(|root| show_markdown(root, &engine.bridge, text, *is_comment));
    });
    html!(<div ref={root} class={if *is_comment { "comment" } else { "scroller readme" }} />)
}

/// For a Markdown file: the switch between reading and editing it, and the page to show in place of its editor.
#[hook]
pub fn use_reading(path: &str, text: Option<&Arc<String>>) -> (Html, Option<Html>) {
    let jump = use_store().view.jump.as_ref().map(|(_, count)| *count);
    let is_read = use_state_eq(|| true);
    let choose = is_read.setter();
    // An empty file is there to be written, and a link to a line needs the lines.
    let starts_read = text.is_some_and(|text| !text.is_empty()) && jump.is_none();
    let shown = use_mut_ref(String::new);
    use_effect_with((path.to_owned(), jump), move |(path, jump)| {
        if shown.replace(path.clone()) != *path || jump.is_some() {
            choose.set(starts_read);
        }
    });
    let Some(text) = text.filter(|_| path.ends_with(".md")) else { return Default::default() };
    let choose = is_read.setter();
    let switch =
        toggle("Form of the file", &[(true, "Read"), (false, "Edit")], *is_read, &(move |it| choose.set(it)).into());
    (switch, is_read.then(|| html!(<Markdown key={path} text={text.clone()} is_comment=false />)))
}
