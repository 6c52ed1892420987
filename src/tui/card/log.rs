//! A log in its own colours, folded round its errors.
//!
//! Folds have two levels. At first only the leading passages show. A fold between two of them
//! opens to show its lesser errors, with the quiet lines between those still folded.

use std::ops::Range;

use ratatui::style::Style;

use super::Highlights;
use crate::content::{Failures, Passage, TerminalText};
use crate::tui::look;
use crate::tui::widgets::page::{FoldLabel, LEAST_FOLDED_ROWS, LandmarkKind, Page};

/// A log of no more lines is shown whole.
pub const SHORT_LOG: usize = 30;
/// A longer line, such as a compiler's command, shows only its first rows.
const LONG_LINE_BYTES: usize = 500;
const LONG_LINE_ROWS: usize = 3;
/// An error of this weight is red, if the log gives it no colour.
const LEAST_RED_WEIGHT: f32 = 0.25;

pub fn push_log(page: &mut Page, text: &str) -> Highlights {
    let log = TerminalText::new(text);
    let Failures { leading, errors } = Failures::find(&log);
    let mut upcoming = errors.iter().peekable();
    let mut starts = Vec::with_capacity(log.line_count() + 1);
    for line in 0..log.line_count() {
        let start = page.end();
        starts.push(start);
        let weight = std::iter::from_fn(|| upcoming.next_if(|error| error.key_line == line))
            .last()
            .map(|error| error.weight);
        if weight.is_some() {
            page.landmark_of(LandmarkKind::Error);
        }
        push_line(page, &log, line, if weight >= Some(LEAST_RED_WEIGHT) { look::BAD } else { look::PLAIN });
    }
    starts.push(page.end());
    let bytes_of = |lines: &Range<usize>| starts[lines.start]..starts[lines.end];

    let mut folds = Vec::new();
    if log.line_count() > SHORT_LOG && !leading.is_empty() {
        for outer in gaps(0..log.line_count(), &leading) {
            let before = |line: usize| errors.partition_point(|error| error.key_line < line);
            let inside = &errors[before(outer.start)..before(outer.end)];
            folds.push((bytes_of(&outer), FoldLabel::Stretch { errors: inside.len() }));
            if !inside.is_empty() {
                let quiet = gaps(outer, inside).into_iter();
                folds.extend(quiet.map(|lines| (bytes_of(&lines), FoldLabel::Stretch { errors: 0 })));
            }
        }
        let long_lines = starts.windows(2).filter(|line| line[1] - line[0] > LONG_LINE_BYTES);
        folds.extend(
            long_lines.filter_map(|line| {
                Some((page.rest_after(line[0]..line[1], LONG_LINE_ROWS)?, FoldLabel::Rest))
            }),
        );
    }
    page.fold_all(folds);

    let highlights = leading.iter().flat_map(|passage| {
        let key_row = starts[passage.key_line]..starts[passage.key_line] + 1;
        [(key_row, passage.weight * 2.0), (bytes_of(&passage.lines), passage.weight)]
    });
    highlights.collect()
}

/// Terminal output with no folds or landmarks.
pub fn push_output(page: &mut Page, text: &str, style: Style) {
    let output = TerminalText::new(text);
    (0..output.line_count()).for_each(|line| push_line(page, &output, line, style));
}

/// The stretches of `lines` that no passage covers.
fn gaps(lines: Range<usize>, passages: &[Passage]) -> Vec<Range<usize>> {
    let mut shown: Vec<&Range<usize>> = passages.iter().map(|passage| &passage.lines).collect();
    shown.sort_by_key(|lines| lines.start);
    let mut gaps = Vec::new();
    let mut start = lines.start;
    for shown in shown {
        gaps.push(start..shown.start);
        start = start.max(shown.end);
    }
    gaps.push(start..lines.end);
    gaps.retain(|gap| gap.len() >= LEAST_FOLDED_ROWS);
    gaps
}

fn push_line(page: &mut Page, log: &TerminalText, line: usize, base: Style) {
    let mut dimmed = line.checked_sub(1).map_or(0, |above| repeated_prefix(log.line(line), log.line(above)));
    for (text, style) in log.spans(line) {
        let (prefix, rest) = text.split_at(dimmed.min(text.len()));
        dimmed -= prefix.len();
        page.push(prefix, style.not_bold().dim());
        page.push(rest, base.patch(style));
    }
    page.line("", look::PLAIN);
}

/// The length of a time, level or job name that starts both lines. Any digit matches any other.
fn repeated_prefix(line: &str, above: &str) -> usize {
    let is_same = |&(a, b): &(u8, u8)| a == b || (a.is_ascii_digit() && b.is_ascii_digit());
    let shared = line.bytes().zip(above.bytes()).take_while(is_same).count();
    let bytes = &line.as_bytes()[..shared];
    let ends_prefix = |&space: &usize| match bytes[..=space] {
        [.., b']' | b'|' | b'!', b' '] | [.., b'0'..=b'9', b'Z', b' '] => true,
        [.., b':', b'0'..=b'9', b'0'..=b'9', b' '] | [.., b'.' | b',', _, _, b'0'..=b'9', b' '] => {
            bytes.contains(&b':')
        }
        _ => false,
    };
    (0..shared).rfind(ends_prefix).map_or(0, |space| space + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_repeated_time_or_level_counts_as_a_prefix() {
        let cases = [
            (
                "ci\tTest\t2031-03-04T10:00:02.51Z ok",
                "ci\tTest\t2031-03-04T10:00:01.99Z oh",
                "ci\tTest\t2031-03-04T10:00:02.51Z ",
            ),
            ("10:00:02 [INFO] Built a", "10:00:01 [INFO] Built b", "10:00:02 [INFO] "),
            ("10:00:02 [WARN] Built a", "10:00:01 [INFO] Built b", "10:00:02 "),
            ("took 900 ms", "took 500 ms", ""),
        ];
        for (line, above, prefix) in cases {
            assert_eq!(&line[..repeated_prefix(line, above)], prefix);
        }
    }
}
