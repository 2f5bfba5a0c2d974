//! Characters that look like a Latin letter or a Chinese character.

use jishi_kernel::text;
use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

/// From a to z. Unicode's table of confusables lacks most of them.
const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";

/// The character that `c` imitates (its "prototype" in UTS 39), or else `c`.
/// One Chinese character never stands for another: 士 is not 土.
pub fn prototype(c: char) -> char {
    if c.is_ascii() || is_han(c) {
        return c;
    }
    if !has_case(c) {
        return confusable(c).filter(|other| is_han(*other)).unwrap_or(c);
    }
    let bare = c.nfd().next().unwrap_or(c);
    // A Cyrillic м is like no Latin letter, but its capital is.
    let mut forms = [bare].into_iter().chain(bare.to_lowercase()).chain(bare.to_uppercase());
    forms.find_map(latin_letter).unwrap_or(c)
}

pub fn has_case(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase()
}

fn latin_letter(c: char) -> Option<char> {
    let nth_letter = |index: usize| ('a'..='z').nth(index);
    match c {
        _ if c.is_ascii() => Some(c),
        '🅐'..='🅩' => nth_letter(c as usize - '🅐' as usize),
        '🅰'..='🆉' => nth_letter(c as usize - '🅰' as usize),
        _ => match SMALL_CAPITALS.chars().position(|capital| capital == c) {
            Some(index) => nth_letter(index),
            // The table files every upright stroke under l.
            None => confusable(c)
                .filter(char::is_ascii_alphabetic)
                .map(|letter| if letter == 'l' && c.is_uppercase() { 'I' } else { letter }),
        },
    }
}

/// By Unicode's table (UTS 39), if that gives one character.
fn confusable(c: char) -> Option<char> {
    let mut buffer = [0; 4];
    let mut parts = skeleton(c.encode_utf8(&mut buffer)).filter(|part| text::is_visible(*part));
    parts.next().filter(|_| parts.next().is_none())
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}')
}
