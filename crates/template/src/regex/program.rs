//! Compiling and running a pattern.
//!
//! Charts match short strings a few times each, so compiling costs more than matching. These two engines need only
//! the NFA, where the regex crate's usual one also builds a reverse NFA, DFAs and a new compiler for each pattern.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use chartroom_value::Str;
use regex_automata::nfa::thompson::backtrack::{self, BoundedBacktracker};
use regex_automata::nfa::thompson::pikevm::{self, PikeVM};
use regex_automata::nfa::thompson::{Compiler, NFA};
use regex_automata::util::prefilter::Prefilter;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Input, MatchKind};
use regex_syntax::hir::Hir;
use rustc_hash::FxHashMap;

use super::parser::{Parsed, parse};
use super::{SyntaxError, UnicodeClasses};
use crate::{Budget, Limit};

/// Building a class takes time quadratic in its length.
const MAX_PATTERN_BYTES: usize = 64 << 10;
const MAX_PROGRAM_BYTES: usize = 16 << 20;
const MAX_CACHE_BYTES: usize = 8 << 20;
/// What a cached pattern holds besides its NFA, roughly.
const SCRATCH_BYTES: usize = 16 << 10;
/// The backtracker is the faster engine, but clears a table the size of the remaining text for each match.
const MAX_BACKTRACK_BYTES: usize = 1024;
/// Few states are live at any one byte, so this many pairs of a state and a byte count as one step.
const VISITS_PER_STEP: u64 = 16;

struct Cache {
    compiler: Compiler,
    programs: FxHashMap<Str, Rc<Regex>>,
    bytes: usize,
}

thread_local! {
    static CACHE: RefCell<Cache> = {
        let mut compiler = NFA::compiler();
        compiler.configure(NFA::config().nfa_size_limit(Some(MAX_PROGRAM_BYTES)));
        RefCell::new(Cache { compiler, programs: FxHashMap::default(), bytes: 0 })
    };
}

/// A compiled pattern.
pub(crate) struct Regex {
    parsed: Parsed,
    for_short: (BoundedBacktracker, RefCell<backtrack::Cache>),
    for_long: OnceCell<Option<(PikeVM, RefCell<pikevm::Cache>)>>,
}

/// One match.
pub(crate) struct Match<'a> {
    slots: &'a [Option<NonMaxUsize>],
    haystack: &'a Haystack<'a>,
}

impl Match<'_> {
    /// Where a group matched, if it did.
    pub(super) fn group(&self, number: usize) -> Option<Range<usize>> {
        let [start, end] = *self.slots.as_chunks().0.get(number)?;
        Some(self.haystack.original_offset(start?.get())..self.haystack.original_offset(end?.get()))
    }

    /// Where the whole pattern matched.
    pub fn range(&self) -> Range<usize> {
        self.group(0).unwrap_or_default()
    }
}

impl Regex {
    /// The compiled pattern, from this thread's cache if it is there.
    pub fn compile(
        pattern: &Str,
        unicode: UnicodeClasses,
        budget: &mut Budget,
    ) -> Result<Result<Rc<Self>, SyntaxError>, Limit> {
        CACHE.with_borrow_mut(|cache| {
            if let Some(regex) = cache.programs.get(pattern) {
                return Ok(Ok(regex.clone()));
            }
            budget.spend_steps(16 * pattern.len() as u64)?;
            let regex = match Self::new(pattern, unicode, &cache.compiler) {
                Ok(regex) => Rc::new(regex),
                Err(error) => {
                    let wasted = if error == SyntaxError::too_large(&error.excerpt) { MAX_PROGRAM_BYTES } else { 0 };
                    return budget.spend_steps(wasted as u64).map(|()| Err(error));
                }
            };
            let bytes = regex.nfa().memory_usage();
            budget.spend_steps(bytes as u64 / 4)?;
            cache.bytes += bytes + SCRATCH_BYTES;
            if cache.bytes > MAX_CACHE_BYTES {
                cache.programs.clear();
                cache.bytes = bytes;
            }
            cache.programs.insert(pattern.clone(), regex.clone());
            Ok(Ok(regex))
        })
    }

    fn new(pattern: &[u8], unicode: UnicodeClasses, compiler: &Compiler) -> Result<Self, SyntaxError> {
        let pattern = str::from_utf8(pattern).map_err(|error| {
            SyntaxError::new("invalid UTF-8", &String::from_utf8_lossy(&pattern[error.valid_up_to()..]))
        })?;
        if pattern.len() > MAX_PATTERN_BYTES {
            return Err(SyntaxError::too_large(pattern));
        }
        let parsed = parse(pattern, unicode)?;
        let nfa = compiler.build_from_hir(&parsed.tree).map_err(|_| SyntaxError::too_large(pattern))?;
        let backtracker = BoundedBacktracker::new_from_nfa(nfa).map_err(|_| SyntaxError::too_large(pattern))?;
        let scratch = RefCell::new(backtracker.create_cache());
        Ok(Self { parsed, for_short: (backtracker, scratch), for_long: OnceCell::new() })
    }

    fn nfa(&self) -> &NFA {
        self.for_short.0.get_nfa()
    }

    pub(super) fn names(&self) -> &[(String, usize)] {
        &self.parsed.names
    }

    /// Visits the first `most` matches. An empty match straight after another match does not count.
    pub fn for_each_match(
        &self,
        text: &[u8],
        mut most: usize,
        budget: &mut Budget,
        mut visit: impl FnMut(&Match<'_>, &mut Budget) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let mut slots = vec![None; self.nfa().group_info().slot_len()];
        let states = self.nfa().states().len() as u64;
        budget.spend_steps(states * (text.len() as u64 + 1) / VISITS_PER_STEP)?;
        budget.afford(states * slots.len() as u64, 2 * size_of::<u64>())?;
        let haystack = Haystack::new(text);
        let mut position = 0;
        let mut previous_end = None;
        while most > 0 && position <= haystack.text.len() {
            budget.spend_steps(4)?;
            let Some(end) = self.search(&Input::new(&*haystack.text).range(position..), &mut slots) else { break };
            if previous_end.replace(end) != Some(end) {
                visit(&Match { slots: &slots, haystack: &haystack }, budget)?;
                most -= 1;
            }
            position = if end > position { end } else { position + 1 };
            while position < haystack.text.len() && !haystack.text.is_char_boundary(position) {
                position += 1;
            }
        }
        Ok(())
    }

    /// Fills `slots` from the first match, and gives its end.
    fn search(&self, input: &Input<'_>, slots: &mut [Option<NonMaxUsize>]) -> Option<usize> {
        let (backtracker, scratch) = &self.for_short;
        let is_short = input.get_span().len() <= MAX_BACKTRACK_BYTES;
        if let Some(Ok(found)) = is_short.then(|| backtracker.try_search_slots(&mut scratch.borrow_mut(), input, slots))
        {
            found?;
        } else {
            let (machine, scratch) = self.for_long.get_or_init(|| pike_vm(self.nfa(), &self.parsed.tree)).as_ref()?;
            machine.search_slots(&mut scratch.borrow_mut(), input, slots)?;
        }
        slots[1].map(NonMaxUsize::get)
    }
}

/// Building fails only for Unicode word boundaries, which Go does not have.
fn pike_vm(nfa: &NFA, tree: &Hir) -> Option<(PikeVM, RefCell<pikevm::Cache>)> {
    let config = PikeVM::config().prefilter(Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, tree));
    let machine = PikeVM::builder().configure(config).build_from_nfa(nfa.clone()).ok()?;
    let scratch = RefCell::new(machine.create_cache());
    Some((machine, scratch))
}

/// Text as Go's matcher sees it: each byte that is not UTF-8 is one U+FFFD.
struct Haystack<'a> {
    text: Cow<'a, str>,
    /// Where such replacements start.
    replacements: Vec<usize>,
}

impl<'a> Haystack<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        let mut replacements = Vec::new();
        if let Ok(text) = str::from_utf8(bytes) {
            return Self { text: text.into(), replacements };
        }
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            for _ in chunk.invalid() {
                replacements.push(text.len());
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Self { text: text.into(), replacements }
    }

    fn original_offset(&self, offset: usize) -> usize {
        let growth = char::REPLACEMENT_CHARACTER.len_utf8() - 1;
        offset - growth * self.replacements.partition_point(|&start| start < offset)
    }
}
