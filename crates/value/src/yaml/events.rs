//! A safe face on libyaml's event parser, which go-yaml is also a port of.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use libyaml_rs as sys;

use super::ScalarStyle;

/// go-yaml checks the encoding this many bytes at a time, which decides whether it sees a bad byte at all.
const READ_SIZE: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    StreamStart,
    StreamEnd,
    DocumentStart { minor_version: Option<i32> },
    DocumentEnd,
    Alias,
    Scalar(ScalarStyle),
    ListStart { flow: bool },
    MapStart { flow: bool },
    CollectionEnd,
}

/// One step through the text. Parts that it lacks are empty.
pub(super) struct Event<'a> {
    pub kind: Kind,
    pub range: Range<usize>,
    /// The line that it starts on, from 0.
    pub line: usize,
    pub anchor: &'a [u8],
    pub tag: &'a [u8],
    pub text: &'a [u8],
}

/// libyaml's account of an error. Lines count from 0.
pub(super) struct Problem {
    pub message: String,
    pub from_scanner: bool,
    pub offset: usize,
    pub line: usize,
    /// Where the construct that holds the problem starts.
    pub context_offset: usize,
    pub context_line: usize,
}

struct State<'a> {
    parser: MaybeUninit<sys::yaml_parser_t>,
    event: MaybeUninit<sys::yaml_event_t>,
    unread: &'a [u8],
}

pub(super) struct Parser<'a> {
    /// A leaked box, because libyaml keeps a pointer into it.
    state: *mut State<'a>,
    /// libyaml's offsets leave out a byte order mark.
    skipped: usize,
    owns: PhantomData<State<'a>>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let state = State { parser: MaybeUninit::uninit(), event: MaybeUninit::zeroed(), unread: text };
        let state = Box::into_raw(Box::new(state));
        // SAFETY: `state` is valid and stays put until `drop`. Initialising fails only by aborting.
        unsafe {
            let parser = (&raw mut (*state).parser).cast();
            let _ = sys::yaml_parser_initialize(parser);
            sys::yaml_parser_set_input(parser, read, (&raw mut (*state).unread).cast());
        }
        Self { state, skipped: if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }, owns: PhantomData }
    }

    pub fn next(&mut self) -> Result<Event<'_>, Problem> {
        // SAFETY: the event is zeroed or was filled by libyaml, and its type says which member of the union is
        // live. Its strings last until the next call, which the borrow of `self` holds off.
        unsafe {
            let parser: *mut sys::yaml_parser_t = (&raw mut (*self.state).parser).cast();
            let raw: *mut sys::yaml_event_t = (&raw mut (*self.state).event).cast();
            sys::yaml_event_delete(raw);
            if sys::yaml_parser_parse(parser, raw).fail {
                return Err(self.problem(&*parser));
            }
            let raw = &*raw;
            let (mut anchor, mut tag, mut text): (&[u8], &[u8], &[u8]) = (&[], &[], &[]);
            let kind = match raw.type_ {
                sys::YAML_STREAM_START_EVENT => Kind::StreamStart,
                sys::YAML_DOCUMENT_START_EVENT => {
                    let version = raw.data.document_start.version_directive.as_ref();
                    Kind::DocumentStart { minor_version: version.map(|version| version.minor) }
                }
                sys::YAML_DOCUMENT_END_EVENT => Kind::DocumentEnd,
                sys::YAML_ALIAS_EVENT => {
                    anchor = c_string(raw.data.alias.anchor);
                    Kind::Alias
                }
                sys::YAML_SCALAR_EVENT => {
                    let scalar = raw.data.scalar;
                    anchor = c_string(scalar.anchor);
                    tag = c_string(scalar.tag);
                    text = std::slice::from_raw_parts(scalar.value, scalar.length as usize);
                    Kind::Scalar(style(scalar.style))
                }
                sys::YAML_SEQUENCE_START_EVENT => {
                    anchor = c_string(raw.data.sequence_start.anchor);
                    Kind::ListStart { flow: raw.data.sequence_start.style == sys::YAML_FLOW_SEQUENCE_STYLE }
                }
                sys::YAML_MAPPING_START_EVENT => {
                    anchor = c_string(raw.data.mapping_start.anchor);
                    Kind::MapStart { flow: raw.data.mapping_start.style == sys::YAML_FLOW_MAPPING_STYLE }
                }
                sys::YAML_SEQUENCE_END_EVENT | sys::YAML_MAPPING_END_EVENT => Kind::CollectionEnd,
                _ => Kind::StreamEnd,
            };
            let range = self.offset(raw.start_mark)..self.offset(raw.end_mark);
            Ok(Event { kind, range, line: raw.start_mark.line as usize, anchor, tag, text })
        }
    }

    fn offset(&self, mark: sys::yaml_mark_t) -> usize {
        mark.index as usize + self.skipped
    }

    fn problem(&self, parser: &sys::yaml_parser_t) -> Problem {
        // SAFETY: the problem is null or one of libyaml's string literals.
        let message = String::from_utf8_lossy(unsafe { c_string(parser.problem.cast()) }).into_owned();
        let from_reader = parser.error == sys::YAML_READER_ERROR;
        Problem {
            message,
            from_scanner: parser.error == sys::YAML_SCANNER_ERROR,
            offset: if from_reader { parser.problem_offset as usize } else { self.offset(parser.problem_mark) },
            line: parser.problem_mark.line as usize,
            context_offset: self.offset(parser.context_mark),
            context_line: parser.context_mark.line as usize,
        }
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` made all three, and nothing uses them after this.
        unsafe {
            sys::yaml_event_delete((&raw mut (*self.state).event).cast());
            sys::yaml_parser_delete((&raw mut (*self.state).parser).cast());
            drop(Box::from_raw(self.state));
        }
    }
}

fn style(style: sys::yaml_scalar_style_t) -> ScalarStyle {
    match style {
        sys::YAML_SINGLE_QUOTED_SCALAR_STYLE => ScalarStyle::SingleQuoted,
        sys::YAML_DOUBLE_QUOTED_SCALAR_STYLE => ScalarStyle::DoubleQuoted,
        sys::YAML_LITERAL_SCALAR_STYLE => ScalarStyle::Literal,
        sys::YAML_FOLDED_SCALAR_STYLE => ScalarStyle::Folded,
        _ => ScalarStyle::Plain,
    }
}

/// # Safety
/// `pointer` is null, or a string that ends in NUL and outlives `'a`.
unsafe fn c_string<'a>(pointer: *const u8) -> &'a [u8] {
    if pointer.is_null() { &[] } else { unsafe { CStr::from_ptr(pointer.cast()) }.to_bytes() }
}

/// # Safety
/// `unread` points at [`State::unread`], and `buffer` has `room` bytes.
unsafe fn read(unread: *mut std::ffi::c_void, buffer: *mut u8, room: u64, count: *mut u64) -> i32 {
    unsafe {
        let unread = &mut *unread.cast::<&[u8]>();
        let (chunk, rest) = unread.split_at(unread.len().min(READ_SIZE).min(room as usize));
        buffer.copy_from_nonoverlapping(chunk.as_ptr(), chunk.len());
        *count = chunk.len() as u64;
        *unread = rest;
    }
    1
}
