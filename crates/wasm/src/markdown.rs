//! Markdown as a tree of a few harmless elements. A chart is anyone's, so none of its text becomes HTML.

use pulldown_cmark::{Event, Options, Parser, Tag, TextMergeStream};
use serde_json::{Value, json};

/// Elements within elements are flattened past this depth, which bounds the recursion of whoever draws them.
const MAX_DEPTH: usize = 32;

/// Starts each line of a comment, so that no line starts a list or a heading, and each keeps its indentation.
const LINE_START: &str = "\u{2060} ";

/// The tags that READMEs use for their layout. They are dropped, and any other, such as `<release>`, is text.
const LAYOUT_TAGS: &str = "a b big blockquote center code dd details div dl dt em font h1 h2 h3 h4 h5 h6 hr i img kbd li \
                           ol p picture pre small source span strong sub summary sup table tbody td th thead tr u ul";

/// The elements that are open, outermost first. Each is its tag, its one attribute and its children.
struct Tree {
    open: Vec<Vec<Value>>,
    /// For each tag that is open, whether it has an element.
    tags: Vec<bool>,
    html: String,
}

/// The elements of a README, or of the comment on a value. Each is `[tag, address or start, children...]` or a text.
pub fn elements(text: &str, is_comment: bool) -> Value {
    let text = text.trim_start_matches('\u{feff}');
    let text = if is_comment { line_by_line(text) } else { text.into() };
    let mut tree = Tree { open: vec![Vec::new()], tags: Vec::new(), html: String::new() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    for event in TextMergeStream::new(Parser::new_ext(&text, options)) {
        match event {
            Event::Start(tag) => tree.start(&tag),
            Event::End(_) => tree.end(),
            Event::Text(text) => tree.text(&text),
            Event::Code(text) => tree.push(json!(["code", null, text.replace(LINE_START, "")])),
            Event::InlineHtml(text) if is_comment => tree.text(&text),
            Event::InlineHtml(text) => tree.without_tags(&text),
            Event::Html(text) => tree.html += &text,
            Event::SoftBreak => tree.push("\n".into()),
            Event::HardBreak => tree.push(json!(["br", null])),
            Event::Rule => tree.push(json!(["hr", null])),
            _ => {}
        }
    }
    tree.open.swap_remove(0).into()
}

/// Comments often quote YAML with no fence around it.
fn line_by_line(text: &str) -> String {
    let mut is_fenced = false;
    let line = |line: &str| {
        let is_fence = line.trim_start().starts_with("```") && line.matches("```").count() == 1;
        is_fenced ^= is_fence;
        let start = if is_fenced || is_fence || line.trim().is_empty() { "" } else { LINE_START };
        format!("{start}{}\n", if is_fence { line.trim_start() } else { line })
    };
    text.lines().map(line).collect()
}

/// The address, if it is one that only leads somewhere.
fn safe(address: &str) -> Option<&str> {
    let has_start = |start: &&str| address.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    ["https://", "http://", "mailto:", "#"].iter().any(has_start).then_some(address)
}

impl Tree {
    fn push(&mut self, child: Value) {
        if let Some(element) = self.open.last_mut() {
            element.push(child);
        }
    }

    fn is_within(&self, tags: &[&str]) -> bool {
        self.open[1..].iter().any(|element| tags.iter().any(|tag| element[0] == *tag))
    }

    fn start(&mut self, tag: &Tag) {
        let plain = |name: &str| Some((name.to_owned(), Value::Null));
        let link =
            |name: &str, address| Some((name.to_owned(), safe(address)?.into())).filter(|_| !self.is_within(&["a"]));
        let element = match tag {
            Tag::Paragraph => plain("p"),
            Tag::HtmlBlock => plain("div"),
            Tag::Heading { level, .. } => plain(&level.to_string()),
            Tag::BlockQuote(_) => plain("blockquote"),
            Tag::CodeBlock(_) => plain("pre"),
            Tag::List(None) => plain("ul"),
            Tag::List(Some(start)) => Some(("ol".into(), start.to_string().into())),
            Tag::Item => plain("li"),
            Tag::Table(_) => plain("table"),
            Tag::TableHead => plain("thead"),
            Tag::TableRow => plain("tr"),
            Tag::TableCell => plain(if self.is_within(&["thead"]) { "th" } else { "td" }),
            Tag::Emphasis => plain("em"),
            Tag::Strong => plain("strong"),
            Tag::Strikethrough => plain("del"),
            Tag::Link { dest_url, .. } => link("a", dest_url),
            // Fetching an image would tell its host who reads the chart, so it is a link with the image's words.
            Tag::Image { dest_url, .. } => link("image", dest_url).or_else(|| plain("image")),
            _ => None,
        };
        let element = element.filter(|_| self.open.len() <= MAX_DEPTH);
        self.tags.push(element.is_some());
        self.open.extend(element.map(|(name, attribute)| vec![name.into(), attribute]));
    }

    fn end(&mut self) {
        let html = std::mem::take(&mut self.html);
        self.without_tags(&html);
        if self.tags.pop() == Some(true)
            && let Some(element) = self.open.pop()
            && (element[0] != "div" || element[2..].iter().any(|it| it.as_str().is_none_or(|it| !it.trim().is_empty())))
            && let Some(outer) = self.open.last_mut()
        {
            outer.push(element.into());
        }
    }

    /// Adds a text, in which each web address is a link.
    fn text(&mut self, text: &str) {
        let text = text.replace(LINE_START, "");
        let mut rest = &*text;
        while let Some(start) = web_address(rest).filter(|_| !self.is_within(&["a", "image", "pre"])) {
            let length = rest[start..].find(|it: char| it.is_whitespace() || "<>\"".contains(it));
            let address = rest[start..length.map_or(rest.len(), |length| start + length)]
                .trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '\'']);
            self.push(rest[..start].into());
            self.push(json!(["a", address, address]));
            rest = &rest[start + address.len()..];
        }
        if !rest.is_empty() {
            self.push(rest.into());
        }
    }

    /// Adds the words of some HTML.
    fn without_tags(&mut self, html: &str) {
        let mut rest = html;
        while let Some(start) = rest.find('<') {
            self.text(&rest[..start]);
            let closing = if rest[start..].starts_with("<!--") { "-->" } else { ">" };
            let end = rest[start..].find(closing).map_or(rest.len(), |end| start + end + closing.len());
            let tag = &rest[start..end];
            let name = tag.trim_start_matches(['<', '/']).split([' ', '\n', '\t', '/', '>']).next().unwrap_or_default();
            match &*name.to_ascii_lowercase() {
                "br" => self.push(json!(["br", null])),
                "tr" | "p" | "li" if tag.starts_with("</") => self.push(json!(["br", null])),
                name if closing == "-->" || LAYOUT_TAGS.split(' ').any(|known| known == name) => {}
                _ => self.push(tag.into()),
            }
            rest = &rest[end..];
        }
        self.text(rest);
    }
}

/// Where the first one starts.
fn web_address(text: &str) -> Option<usize> {
    let mut starts = text.match_indices("http").map(|(start, _)| start);
    starts.find(|start| ["https://", "http://"].iter().any(|scheme| text[*start..].starts_with(scheme)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_that_lead_somewhere_become_links() {
        let text =
            "[a](javascript:alert(1)) [b](<\tjava&#115;cript:x>) <data:text/html,x> [c](//host) [d](HTTPS://host)";
        let shown =
            json!([["p", null, "a", " ", "b", " ", "data:text/html,x", " ", "c", " ", ["a", "HTTPS://host", "d"]]]);
        assert_eq!(elements(text, false), shown);
    }

    #[test]
    fn a_comment_keeps_its_lines() {
        let text = "Use `a`, as https://host/x.\nhosts:\n  - <name>\n# off";
        let link = json!(["a", "https://host/x", "https://host/x"]);
        let shown = json!([[
            "p",
            null,
            "Use ",
            ["code", null, "a"],
            ", as ",
            link,
            ".",
            "\n",
            "hosts:",
            "\n",
            "  - ",
            "<name>",
            "\n",
            "# off"
        ]]);
        assert_eq!(elements(text, true), shown);
    }

    #[test]
    fn nesting_is_bounded() {
        let shown = elements(&format!("{}deep", "> ".repeat(50_000)), false).to_string();
        assert_eq!((shown.matches("blockquote").count(), shown.contains("deep")), (MAX_DEPTH, true));
    }
}
