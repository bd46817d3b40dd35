//! Finds the embedded examples in a page of documentation.
//!
//! Site generators disagree on what indented text is, and MDX is no CommonMark, so no Markdown parser is asked. What
//! they all leave inert is passed over: fenced code, inline code and comments.

use std::collections::BTreeMap;

use html5gum::{DefaultEmitter, Token, Tokenizer};

const ELEMENT: &str = "chartroom-preview";
const FRAME_PAGE: &str = "embed.html";
const ROLES: [&str; 5] = ["file", "old-file", "values", "old-values", "live"];

/// A `<chartroom-preview>`, or an `<iframe>` of `embed.html`.
#[derive(Default)]
pub struct Embedded {
    pub line: u32,
    pub attributes: BTreeMap<String, String>,
    pub children: Vec<Inline>,
    /// For a frame, the folder that its addresses are relative to.
    pub base: String,
    /// Whether some of it is an expression of MDX, whose value only the site's build knows.
    pub is_computed: bool,
    /// The line of the `values-text` attribute.
    pub values_line: u32,
}

/// A child that is marked `data-ROLE="NAME"`.
pub struct Inline {
    pub role: &'static str,
    pub name: String,
    /// The page's line on which `text` starts.
    pub line: u32,
    pub text: String,
}

impl Embedded {
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", |text| text.trim())
    }

    pub fn inline(&self, role: &str) -> impl Iterator<Item = &Inline> {
        self.children.iter().filter(move |child| child.role == role)
    }
}

fn breaks(text: &str) -> u32 {
    text.matches('\n').count() as u32
}

fn opens(text: &str, tag: &str) -> bool {
    let name = text.strip_prefix('<').and_then(|rest| rest.split_at_checked(tag.len()));
    name.is_some_and(|(name, rest)| name.eq_ignore_ascii_case(tag) && rest.starts_with([' ', '\t', '\n', '>', '/']))
}

/// How much of `text` it takes to get past `end`.
fn through(text: &str, end: &str) -> usize {
    text.find(end).map_or(text.len(), |start| start + end.len())
}

/// The examples of `page`, whose lines end in `\n`. Plain HTML has no code spans.
pub fn scan(page: &str, is_markdown: bool) -> Vec<Embedded> {
    let mut found = Vec::new();
    let mut rest = page;
    let mut line = 1;
    let mut starts_line = true;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            _ if is_markdown
                && starts_line
                && let Some(length) = fenced(rest) =>
            {
                length
            }
            '`' if is_markdown => code_span(rest),
            '\\' if is_markdown && rest[1..].starts_with(['`', '<']) => 2,
            '<' if rest.starts_with("<!--") => through(rest, "-->"),
            '{' if is_markdown && rest.starts_with("{/*") => through(rest, "*/}"),
            '<' if opens(rest, ELEMENT) || opens(rest, "iframe") => {
                let (embedded, length) = read(rest, line);
                found.extend(embedded);
                length
            }
            _ => first.len_utf8(),
        };
        let (passed, next) = rest.split_at(length);
        line += breaks(passed);
        starts_line = passed.ends_with('\n');
        rest = next;
    }
    found
}

/// The length of the fenced block that starts on the first line of `text`.
fn fenced(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next()?;
    let opening = first.trim_start_matches([' ', '\t', '>', '-', '*']);
    let mark = opening.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = opening.trim_start_matches(mark);
    let fence = Some(&opening[..opening.len() - info.len()]).filter(|it| it.len() >= 3 && !info.contains('`'))?;
    let mut length = first.len();
    for line in lines {
        length += line.len();
        let closing = line.trim_start_matches([' ', '\t', '>']).strip_prefix(fence);
        if closing.is_some_and(|rest| rest.trim_start_matches(mark).trim().is_empty()) {
            break;
        }
    }
    Some(length)
}

/// The length of the inline code that starts `text`, or of its backticks if the line does not close them.
fn code_span(text: &str) -> usize {
    let (ticks, rest) = text.split_at(text.len() - text.trim_start_matches('`').len());
    let end = rest.find('\n').map_or(rest, |end| &rest[..end]).find(ticks);
    ticks.len() + end.map_or(0, |end| end + ticks.len())
}

/// The text of an MDX expression that is one string, such as ``{`a: 1`}``, and the expression's length.
fn literal(text: &str) -> Option<(String, usize)> {
    let inner = text.strip_prefix('{')?.trim_start();
    let quote = inner.chars().next().filter(|quote| "`\"'".contains(*quote))?;
    let mut characters = inner[1..].chars();
    let mut value = String::new();
    loop {
        match characters.next()? {
            '$' if quote == '`' && characters.as_str().starts_with('{') => return None,
            '\\' => value.push(characters.next().map(|next| if next == 'n' { '\n' } else { next })?),
            end if end == quote => break,
            other => value.push(other),
        }
    }
    let rest = characters.as_str().trim_start().strip_prefix('}')?;
    Some((value, text.len() - rest.len()))
}

/// The start tag that begins `text` as plain HTML, its length, and whether all that matters in it could be read.
fn start_tag(text: &str) -> (String, usize, bool) {
    let mut html = String::new();
    let mut rest = text;
    let mut is_whole = true;
    while let Some(first) = rest.chars().next().filter(|_| !html.ends_with('>')) {
        let is_value = html.trim_end().ends_with('=');
        let mut length = first.len_utf8();
        match first {
            '"' | '\'' if is_value => {
                length += through(&rest[1..], &rest[..1]);
                html += &rest[..length];
            }
            '{' => {
                let (value, own_length) = literal(rest).unwrap_or_else(|| {
                    is_whole &= ["style=", "className="].iter().any(|name| html.ends_with(name));
                    (String::new(), through(rest, if rest.starts_with("{{") { "}}" } else { "}" }))
                });
                html += &format!("\"{}\"", value.replace('&', "&amp;").replace('"', "&quot;"));
                length = own_length;
            }
            _ => html.push(first),
        }
        rest = &rest[length..];
    }
    (html, text.len() - rest.len(), is_whole)
}

fn tokens(html: &str) -> impl Iterator<Item = Token<usize>> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

fn string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The example that starts `text`, unless it is a frame of something else, and how much of the text it takes.
fn read(text: &str, line: u32) -> (Option<Embedded>, usize) {
    let (html, tag_length, is_whole) = start_tag(text);
    let tag = tokens(&html).find_map(|token| if let Token::StartTag(tag) = token { Some(tag) } else { None });
    let Some(tag) = tag else { return (None, 1) };
    let mut embedded = Embedded {
        line,
        attributes: tag.attributes.iter().map(|(name, value)| (string(name), string(value))).collect(),
        is_computed: !is_whole,
        values_line: line + breaks(text[..tag_length].split("values-text").next().unwrap_or_default()),
        ..Embedded::default()
    };
    if opens(text, "iframe") {
        return (framed(&embedded), tag_length);
    }
    if tag.self_closing {
        return (Some(embedded), tag_length);
    }
    let length = read_children(&text[tag_length..], line + breaks(&text[..tag_length]), &mut embedded);
    (Some(embedded), tag_length + length)
}

/// Gives the length of the children.
fn read_children(html: &str, mut line: u32, embedded: &mut Embedded) -> usize {
    let mut open = None::<(String, Inline)>;
    let mut counted = 0;
    for token in tokens(html) {
        match token {
            Token::StartTag(tag) if string(&tag.name) == ELEMENT => return tag.span.start,
            Token::EndTag(tag) if string(&tag.name) == ELEMENT => return tag.span.end,
            Token::StartTag(tag) if open.is_none() => {
                line += breaks(&html[counted..tag.span.end]);
                counted = tag.span.end;
                open = tag.attributes.iter().find_map(|(name, value)| {
                    let role = ROLES.into_iter().find(|role| string(name).strip_prefix("data-") == Some(role))?;
                    Some((string(&tag.name), Inline { role, name: string(value), line, text: String::new() }))
                });
            }
            Token::String(text) => open.iter_mut().for_each(|(_, child)| child.text += &string(&text)),
            Token::EndTag(tag) => {
                if let Some((_, child)) = open.take_if(|(name, _)| *name == string(&tag.name)) {
                    embedded.children.push(dedented(child));
                }
            }
            _ => {}
        }
    }
    0
}

/// Takes away the indentation and the blank lines that come from the page, as the element does.
fn dedented(child: Inline) -> Inline {
    let trimmed = child.text.trim();
    let unwrapped = literal(trimmed).filter(|(_, length)| *length == trimmed.len());
    let text = unwrapped.map_or(child.text, |(text, _)| text);
    let blank = text.lines().take_while(|line| line.trim().is_empty()).count();
    let lines = || text.trim_end().lines().skip(blank);
    let indentation = |line: &str| line.find(|character| !matches!(character, ' ' | '\t'));
    let depth = lines().filter_map(indentation).min().unwrap_or_default();
    let text = lines().flat_map(|line| [line.get(depth..).unwrap_or_default(), "\n"]).collect();
    Inline { line: child.line + blank as u32, text, ..child }
}

/// The query of `embed.html` has the attributes.
fn framed(frame: &Embedded) -> Option<Embedded> {
    let (page, query) = frame.attribute("src").split_once('?')?;
    let base = page.strip_suffix(FRAME_PAGE).filter(|base| base.is_empty() || base.ends_with('/'))?;
    let mut attributes = BTreeMap::<String, String>::new();
    for (name, value) in form_urlencoded::parse(query.split('#').next()?.as_bytes()) {
        let separator = if name.ends_with("set") { "," } else { "\n" };
        attributes.entry(name.into()).and_modify(|all| all.extend([separator, &value])).or_insert(value.into());
    }
    attributes.extend(frame.attributes.get_key_value("data-expect").map(|(name, kinds)| (name.clone(), kinds.clone())));
    let is_example = attributes.contains_key("chart");
    is_example.then(|| Embedded {
        line: frame.line,
        values_line: frame.line,
        attributes,
        base: base.into(),
        ..Embedded::default()
    })
}
