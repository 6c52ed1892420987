//! Checks a JSON object and finds its members, without building any value.
//!
//! This is the inner loop of a draw. It only says yes or no: `json::parse` words the errors.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::block::{ByteBlock, WIDTH, between, following, positions};
use crate::population::fault::DEEPEST_NESTING;

/// Where a member's name, with its quotes, and its value are.
pub struct MemberSpan {
    pub name: Range<usize>,
    pub value: Range<usize>,
}

#[derive(Default)]
pub struct Skimmer {
    pub members: Vec<MemberSpan>,
    /// For each block, the quotes that close a string.
    closers: Vec<u64>,
}

impl Skimmer {
    /// Whether `text` is one valid object within the limit on nesting. If so, fills `members`.
    pub fn skim(&mut self, text: &[u8]) -> bool {
        self.members.clear();
        self.closers.clear();
        let closers = &mut self.closers;
        if !dispatch!(Level::new(), simd => find_strings(simd, text, closers)) {
            return false;
        }
        let grammar = Grammar { text, closers };
        let start = grammar.space(0);
        let end = grammar
            .expect(start, b'{')
            .and_then(|at| grammar.object(at, 1, |member| self.members.push(member)));
        end.is_some_and(|end| grammar.space(end) == text.len())
    }
}

/// Tells escaped bytes from others, block after block.
#[derive(Default)]
pub struct Escapes {
    /// The backslashes of the previous block that escape a byte.
    active: u64,
}

impl Escapes {
    /// The bytes that a backslash escapes. In a run of backslashes every second one is itself
    /// escaped, and the subtraction carries each run's parity along it.
    #[inline(always)]
    pub fn next(&mut self, backslashes: u64) -> u64 {
        const ODD: u64 = 0xAAAA_AAAA_AAAA_AAAA;
        let free = backslashes & !(self.active >> 63);
        let active = (((free << 1 | ODD).wrapping_sub(free)) ^ ODD) & backslashes;
        let escaped = following(active, self.active);
        self.active = active;
        escaped
    }
}

/// Notes where strings end, and says whether all of them are well formed.
#[inline(always)]
fn find_strings<S: Simd>(simd: S, text: &[u8], closers: &mut Vec<u64>) -> bool {
    let mut escapes = Escapes::default();
    let mut quoted = 0;
    let mut wrong = 0;
    for at in (0..text.len()).step_by(WIDTH) {
        let block = ByteBlock::load(simd, &text[at..]);
        let escaped = escapes.next(block.any_of(*b"\\"));
        let quotes = block.any_of(*b"\"") & !escaped;
        quoted = between(quotes, quoted);
        closers.push(quotes & !quoted);
        wrong |= block.below(b' ') & quoted;
        for position in positions(escaped & !block.any_of(*b"\"\\nt")) {
            match text.get(at + position..) {
                Some([b'r' | b'/' | b'b' | b'f', ..]) => {}
                Some([b'u', a, b, c, d, ..])
                    if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) => {}
                _ => return false,
            }
        }
    }
    wrong == 0
}

/// Each method takes a position and gives the position after what it reads, or `None`.
struct Grammar<'a> {
    text: &'a [u8],
    closers: &'a [u64],
}

impl Grammar<'_> {
    #[inline(always)]
    fn space(&self, mut at: usize) -> usize {
        while matches!(self.text.get(at), Some(b' ' | b'\t' | b'\n' | b'\r')) {
            at += 1;
        }
        at
    }

    #[inline(always)]
    fn expect(&self, at: usize, byte: u8) -> Option<usize> {
        (self.text.get(at) == Some(&byte)).then_some(at + 1)
    }

    /// The rest of a string, after its opening quote.
    #[inline(always)]
    fn string(&self, at: usize) -> Option<usize> {
        let mut block = at / WIDTH;
        let mut closers = self.closers.get(block)? & u64::MAX << (at % WIDTH);
        while closers == 0 {
            block += 1;
            closers = *self.closers.get(block)?;
        }
        Some(block * WIDTH + closers.trailing_zeros() as usize + 1)
    }

    #[inline(always)]
    fn value(&self, at: usize, depth: usize) -> Option<usize> {
        match self.text.get(at)? {
            b'"' => self.string(at + 1),
            b'-' | b'0'..=b'9' => self.number(at),
            _ => self.other_value(at, depth),
        }
    }

    fn other_value(&self, at: usize, depth: usize) -> Option<usize> {
        match &self.text[at..] {
            [b'{', ..] if depth < DEEPEST_NESTING => self.object(at + 1, depth + 1, drop),
            [b'[', ..] if depth < DEEPEST_NESTING => self.list(at + 1, depth + 1),
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => Some(at + 4),
            [b'f', b'a', b'l', b's', b'e', ..] => Some(at + 5),
            _ => None,
        }
    }

    #[inline(always)]
    fn object(&self, at: usize, depth: usize, mut found: impl FnMut(MemberSpan)) -> Option<usize> {
        let mut at = self.space(at);
        if self.text.get(at) == Some(&b'}') {
            return Some(at + 1);
        }
        loop {
            let name = at..self.string(self.expect(at, b'"')?)?;
            let start = self.space(self.expect(self.space(name.end), b':')?);
            let value = start..self.value(start, depth)?;
            at = self.space(value.end);
            found(MemberSpan { name, value });
            match self.expect(at, b',') {
                Some(next) => at = self.space(next),
                None => return self.expect(at, b'}'),
            }
        }
    }

    fn list(&self, at: usize, depth: usize) -> Option<usize> {
        let mut at = self.space(at);
        if self.text.get(at) == Some(&b']') {
            return Some(at + 1);
        }
        loop {
            at = self.space(self.value(at, depth)?);
            match self.expect(at, b',') {
                Some(next) => at = self.space(next),
                None => return self.expect(at, b']'),
            }
        }
    }

    fn number(&self, at: usize) -> Option<usize> {
        let at = self.expect(at, b'-').unwrap_or(at);
        let mut at = self.expect(at, b'0').or_else(|| self.digits(at))?;
        if let Some(fraction) = self.expect(at, b'.') {
            at = self.digits(fraction)?;
        }
        match self.text[at..] {
            [b'e' | b'E', b'+' | b'-', ..] => self.digits(at + 2),
            [b'e' | b'E', ..] => self.digits(at + 1),
            _ => Some(at),
        }
    }

    fn digits(&self, at: usize) -> Option<usize> {
        let count = self.text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(at + count)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::value::RawValue;

    use super::*;

    fn json() -> impl Strategy<Value = String> {
        let string = r#""([a é]{0,40}|\\\\|\\"|\\n|\\/|\\u00e9){0,6}""#;
        let leaf =
            prop_oneof![string, r"-?(0|[1-9][0-9]{0,3})(\.[0-9])?([eE][+-]?[0-9])?", "true|false|null"];
        leaf.prop_recursive(3, 12, 4, move |inner| {
            let members =
                prop::collection::vec((string, inner.clone()).prop_map(|(k, v)| format!("{k} :{v}")), 0..4);
            prop_oneof![
                prop::collection::vec(inner, 0..4).prop_map(|items| format!("[{}]", items.join(", "))),
                members.prop_map(|members| format!("{{{}}}", members.join(",\n"))),
            ]
        })
    }

    proptest! {
        #![proptest_config(crate::population::seeded(1500))]

        #[test]
        fn it_accepts_exactly_what_serde_json_accepts(
            value in json(), at: prop::sample::Index, damage in r#"[\\"{}\[\],:\t0e.u-]?"#, cut in 0..2usize,
        ) {
            let mut text = format!(r#"{{"a":{value},"b":1}}"#).into_bytes();
            let at = 1 + at.index(text.len() - 1);
            text.splice(at..at + cut, damage.bytes());
            let text = String::from_utf8_lossy(&text);
            let valid = serde_json::from_str::<&RawValue>(&text).is_ok();
            prop_assert_eq!(Skimmer::default().skim(text.as_bytes()), valid, "{}", text);
        }
    }
}
