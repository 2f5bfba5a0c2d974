//! Rules for text that people type. Lengths count code points. Accepted text is stored as it was sent,
//! apart from the invisible marks that copying adds.

use unicode_properties::{
    EmojiStatus, GeneralCategory, GeneralCategoryGroup, UnicodeEmoji, UnicodeGeneralCategory,
};
use unicode_segmentation::UnicodeSegmentation;
use url::Url;

use crate::errors;
use crate::input::Invalid;

pub(crate) const MAX_URL_BYTES: usize = 1024;

/// The rule for a name or title: one line, with something visible in it.
pub fn line(max_chars: usize) -> impl FnOnce(String) -> Result<String, Invalid> {
    move |text| exact_line(max_chars)(without_direction_marks(text))
}

/// Like [`line`], for a text that must not be changed, such as a password.
pub fn exact_line(max_chars: usize) -> impl FnOnce(String) -> Result<String, Invalid> {
    move |text| {
        check_length(&text, max_chars)?;
        check_controls(&text, |_| false)?;
        not_blank(text)
    }
}

pub fn not_blank(text: String) -> Result<String, Invalid> {
    let is_visible = text.chars().any(is_visible);
    is_visible.then_some(text).ok_or_else(errors::blank)
}

/// The rule for free text, which may be empty or span lines.
pub fn paragraph(max_chars: usize) -> impl FnOnce(String) -> Result<String, Invalid> {
    move |text| {
        let text = without_direction_marks(text).replace(is_other_line_break, "\n");
        check_length(&text, max_chars)?;
        check_controls(&text, |c| matches!(c, '\n' | '\r' | '\t'))?;
        Ok(text)
    }
}

/// Contact lists and chat apps put direction marks around what is copied from them. U+202E stays, for a rule to
/// refuse: it shows text backwards, so without it the text is not what the writer saw.
pub fn without_direction_marks(mut text: String) -> String {
    text.retain(|c| !is_direction_mark(c) || c == '\u{202E}');
    text
}

/// For a long text, in which the writer could not find a control character to remove it.
pub fn without_controls(text: &str) -> String {
    let with_line_breaks = text.chars().map(|c| if is_other_line_break(c) { '\n' } else { c });
    with_line_breaks.filter(|c| !is_control(*c) || matches!(c, '\n' | '\t')).collect()
}

/// Word copies a line break as a vertical tab, and Apple's apps as U+2028.
fn is_other_line_break(c: char) -> bool {
    matches!(c, '\u{B}' | '\u{C}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// The URL as a browser reads it, so that what was checked is what clients fetch.
pub fn web_url(text: &str) -> Result<Url, Invalid> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none()
    };
    let url = Url::parse(&without_direction_marks(text.into()))
        .ok()
        .filter(is_plain)
        .ok_or_else(errors::not_a_url)?;
    check_length(url.as_str(), MAX_URL_BYTES).map(|()| url)
}

/// The longest start of `text` that has at most `max_chars` code points and cuts no grapheme.
pub fn truncate(text: &str, max_chars: usize) -> &str {
    let Some((limit, _)) = text.char_indices().nth(max_chars) else { return text };
    let starts = text.grapheme_indices(true).map(|(start, _)| start);
    &text[..starts.take_while(|start| *start <= limit).last().unwrap_or(0)]
}

fn check_length(text: &str, max_chars: usize) -> Result<(), Invalid> {
    match text.chars().nth(max_chars) {
        Some(_) => Err(errors::too_long(max_chars)),
        None => Ok(()),
    }
}

fn check_controls(text: &str, is_allowed: impl Fn(char) -> bool) -> Result<(), Invalid> {
    match text.chars().find(|c| is_control(*c) && !is_allowed(*c)) {
        Some(c) => Err(errors::control_character(&format!("U+{:04X}", c as u32))),
        None => Ok(()),
    }
}

/// Includes the line and paragraph separators.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') || is_direction_mark(c)
}

/// Unicode's `Bidi_Control` set.
pub fn is_direction_mark(c: char) -> bool {
    matches!(c, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

pub fn is_visible(c: char) -> bool {
    // The Hangul fillers and the empty Braille cell are letters and a symbol that draw nothing.
    if matches!(c, '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FFA0}' | '\u{2800}') {
        return false;
    }
    use GeneralCategoryGroup::{Letter, Number, Punctuation, Symbol};
    matches!(c.general_category_group(), Letter | Number | Punctuation | Symbol)
}

/// The ASCII twin of a full-width character; any other is itself.
pub fn half_width(c: char) -> char {
    match c {
        '！'..='～' => char::from((c as u32 - 0xFEE0) as u8),
        _ => c,
    }
}

pub fn is_digit(c: char) -> bool {
    c.general_category() == GeneralCategory::DecimalNumber
}

pub fn is_emoji(c: char) -> bool {
    match c {
        // The emoji selector and the keycap turn what precedes them into an emoji.
        '\u{FE0F}' | '\u{20E3}' => true,
        // These have the Emoji property, but are ordinary text on their own.
        '0'..='9' | '#' | '*' | '©' | '®' | '™' => false,
        _ => !matches!(c.emoji_status(), EmojiStatus::NonEmoji | EmojiStatus::NonEmojiButEmojiComponent),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> Option<&'static str> {
        line(4)(text.to_owned()).err().map(|invalid| invalid.code)
    }

    #[test]
    fn length_counts_code_points() {
        assert_eq!(refusal("𠮷𠮷𠮷𠮷"), None);
        assert_eq!(refusal("abcde"), Some("too_long"));
    }

    #[test]
    fn a_line_needs_something_visible() {
        for text in ["", "  ", "\u{3000}", "\u{3164}\u{3164}\u{3164}", "\u{200B}", "\u{2800}", "\u{0301}"] {
            assert_eq!(refusal(text), Some("blank"), "{text:?}");
        }
    }

    #[test]
    fn the_marks_that_copying_adds_are_dropped_and_do_not_count() {
        assert_eq!(line(3)("\u{202D}138\u{202C}".into()).as_deref(), Ok("138"));
        assert_eq!(paragraph(3)("\u{2066}a\u{2069}\u{B}\u{200E}b".into()).as_deref(), Ok("a\nb"));
        assert_eq!(web_url("\u{202A}https://a.cn/b\u{202C}").unwrap().as_str(), "https://a.cn/b");
        assert_eq!(refusal("\u{200F}"), Some("blank"));
        assert!(exact_line(9)("a\u{200E}".into()).is_err());
    }

    #[test]
    fn only_a_paragraph_may_break_lines_and_nothing_may_flip_direction() {
        for text in ["a\nb", "a\0", "a\u{202E}b", "a\u{2028}b"] {
            assert_eq!(refusal(text), Some("control_character"), "{text:?}");
        }
        assert!(paragraph(9)("a\r\nb".into()).is_ok());
        assert!(paragraph(9)("a\u{202E}b".into()).is_err());
    }
}
