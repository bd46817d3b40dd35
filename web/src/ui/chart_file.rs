//! The chart file in the editor.

use chartroom_model::Content;
use chartroom_protocol::Source;
use yew::prelude::*;

use super::code::Syntax;
use super::controls::{Empty, IconButton, count};
use super::icon::Icon;
use super::inspector::use_inspector;
use super::markdown::use_reading;
use super::name_form::FileActions;
use super::source_editor::SourceEditor;
use crate::bridge;
use crate::store::use_store;

fn syntax(path: &str) -> Syntax {
    let name = path.strip_suffix(".j2").unwrap_or(path);
    let is_template = path.split('/').any(|part| part == "templates");
    Syntax {
        yaml: [".yaml", ".yml", ".tpl", ".json", ".lock"].iter().any(|extension| name.ends_with(extension)),
        actions: is_template.then_some(if name == path { "go" } else { "jinja" }),
    }
}

#[component]
pub fn ChartFile() -> Html {
    let store = use_store();
    use_inspector(&store);
    let path = &store.work.shown_file;
    let text = store.work.files.get(path).and_then(|it| if let Content::Text(text) = it { Some(text) } else { None });
    let (switch, page) = use_reading(path, text);
    let Some(content) = store.work.files.get(path) else {
        return html!(<Empty title="No file is open">{"Choose one in the tree."}</Empty>);
    };
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let source = Source::Chart(path.clone());
    let syntax = syntax(path);
    let body = match content {
        Content::Text(text) => {
            let assisted = syntax.actions.is_some() || name == "values.yaml";
            html!(<SourceEditor source={source.clone()} label={path.clone()} text={text.clone()} {syntax} {assisted} />)
        }
        Content::Binary(bytes) => html! {
            <Empty title="This file is not text">{count(bytes.len(), "byte")}{", kept as they are."}</Empty>
        },
    };
    html! {
        <>
            <div class="bar">
                <h2 class="path" title={path.clone()}><span>{folder}</span>{name}</h2>
                if syntax.actions.is_some() && matches!(content, Content::Text(_)) {
                    <IconButton icon={Icon::EVALUATE} label="Evaluate an expression" onclick={|_| bridge::toggle_evaluation()} />
                }
                {switch}
                <FileActions file={source} name={path.clone()} />
            </div>
            {page.unwrap_or(body)}
        </>
    }
}
