//! Text as a search index holds it. Scripts that put spaces between words give their words. The others, such
//! as Chinese, give each character and each pair, which needs no dictionary and finds any part of a sentence.

use jishi_kernel::text;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::fold::search_key;

pub const MAX_TERM_CHARS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum CharClass {
    Letter,
    Digit,
    Unspaced,
    Emoji,
    Gap,
}

impl CharClass {
    /// `None` for a mark or an invisible character, which belongs to what it follows.
    fn of(c: char) -> Option<Self> {
        Some(match text::half_width(c) {
            '0'..='9' => Self::Digit,
            c if c.is_ascii_alphabetic() => Self::Letter,
            c if c.is_whitespace() || c.is_ascii() => Self::Gap,
            c => match c.general_category_group() {
                GeneralCategoryGroup::Mark | GeneralCategoryGroup::Other => return None,
                _ if text::is_emoji(c) => Self::Emoji,
                _ if !c.is_alphanumeric() => Self::Gap,
                // Thai begins at U+0E00. The later block holds Vietnamese and more Greek.
                _ if matches!(c, ..'\u{0E00}' | '\u{1E00}'..='\u{1FFF}') => Self::Letter,
                _ => Self::Unspaced,
            },
        })
    }
}

/// Splits a text into runs of one class, and folds each. So `iPhone15` is found by `iphone`.
fn runs(mut rest: &str) -> impl Iterator<Item = (CharClass, Vec<char>)> {
    let run = move || {
        let class = CharClass::of(rest.chars().next()?).unwrap_or(CharClass::Gap);
        let end = rest.find(|c| CharClass::of(c).is_some_and(|other| other != class)).unwrap_or(rest.len());
        let run = &rest[..end];
        rest = &rest[end..];
        Some((class, run))
    };
    let kept = std::iter::from_fn(run).filter(|(class, _)| *class != CharClass::Gap);
    kept.map(|(class, run)| (class, Vec::from_iter(search_key(run).chars())))
        .filter(|(_, run)| !run.is_empty())
}

fn split(text: &str, is_query: bool) -> impl Iterator<Item = String> {
    runs(text).flat_map(move |(class, run)| -> Vec<String> {
        match class {
            CharClass::Unspaced if is_query => run.windows(run.len().min(2)).map(String::from_iter).collect(),
            CharClass::Unspaced => {
                let from = |at| [run.get(at..at + 1), run.get(at..at + 2)];
                (0..run.len()).flat_map(from).flatten().map(String::from_iter).collect()
            }
            CharClass::Emoji => run.into_iter().map(String::from).collect(),
            _ => vec![run.into_iter().take(MAX_TERM_CHARS).collect()],
        }
    })
}

/// In the order of the text, with repeats.
pub fn of_text(text: &str) -> impl Iterator<Item = String> {
    split(text, false)
}

/// The terms that a text must all have to be found by `query`.
pub fn of_query(query: &str) -> impl Iterator<Item = String> {
    split(query, true)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn finds(query: &str, text: &str) -> bool {
        let terms: Vec<_> = of_text(text).collect();
        of_query(query).count() > 0 && of_query(query).all(|term| terms.contains(&term))
    }

    #[test]
    fn words_are_found_however_they_are_written() {
        let text = "用iPhone15拍的北京烤鴨，Café très bon! Привет 👍🏽 ラーメン";
        for query in [
            "烤鸭",
            "鸭",
            "北京烤鸭",
            "IPHONE",
            "ｉｐｈｏｎｅ 15",
            "cafe",
            "cafe\u{301}",
            "привет",
            "👍",
            "ラーメン",
        ] {
            assert!(finds(query, text), "{query}");
        }
        for query in ["鸭烤", "phone", "caf", "北京 上海", "，"] {
            assert!(!finds(query, text), "{query}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_text_is_found_by_any_chinese_part_of_it(before in "\\PC{0,20}", part in "[一-龥]{1,6}", after in "\\PC{0,20}") {
            prop_assert!(finds(&part, &[before, part.clone(), after].concat()));
        }
    }
}
