//! Names the pictures and documents that a text holds in base 64.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::thousands;

/// How each format's first bytes read in base 64.
const SIGNATURES: [(&str, &str); 5] = [
    ("iVBORw0KGgo", "PNG picture"),
    ("/9j/", "JPEG picture"),
    ("R0lGOD", "GIF picture"),
    ("UklGR", "WebP picture or WAV sound"),
    ("JVBERi0", "PDF document"),
];
/// A shorter run could be a word, a path or a digest.
const LEAST_LENGTH: usize = 64;

static START: LazyLock<Regex> = LazyLock::new(|| {
    let signatures = SIGNATURES.map(|(signature, _)| signature).join("|");
    Regex::new(&format!("data:(?:image|audio|video)/[a-z0-9.+-]+;base64,|{signatures}")).expect("it is valid")
});

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// `text` with each picture's data replaced by its format and size.
pub fn named(text: &str) -> Cow<'_, str> {
    let mut named = String::new();
    let mut copied = 0;
    let mut searched = 0;
    while let Some(found) = START.find_at(text, searched) {
        let is_address = found.as_str().starts_with("data:");
        let start = if is_address { found.end() } else { found.start() };
        let length = text[start..].bytes().take_while(|&byte| is_base64(byte)).count();
        searched = found.end().max(start + length);
        let is_mid_word = !is_address && text[..start].ends_with(|c: char| c.is_ascii_alphanumeric());
        if length < LEAST_LENGTH || is_mid_word {
            continue;
        }
        let known = SIGNATURES.iter().find(|(signature, _)| text[start..].starts_with(signature));
        let format = match known {
            Some((_, format)) => format,
            None => found.as_str().trim_start_matches("data:").trim_end_matches(";base64,"),
        };
        let kilobytes = thousands((length * 3 / 4).div_ceil(1000));
        named += &text[copied..found.start()];
        named += &format!("[{format}, {kilobytes} kB]");
        copied = searched;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(named + &text[copied..]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picture_data_is_named_and_the_words_around_it_stay() {
        let data = "A".repeat(4000 - 12);
        let text = format!("![shot](data:image/png;base64,iVBORw0KGgoA{data}) and data: /9j/{data} end");
        assert_eq!(named(&text), "![shot]([PNG picture, 3 kB]) and data: [JPEG picture, 3 kB] end");
        assert_eq!(named(&format!("data:image/bmp;base64,{data}")), "[image/bmp, 3 kB]");
    }

    #[test]
    fn paths_and_other_long_words_are_left_alone() {
        for text in ["/tmp/9j/file".to_owned(), "Q".repeat(500), format!("key/9j/{}", "x".repeat(90))] {
            assert_eq!(named(&text), text);
        }
    }
}
