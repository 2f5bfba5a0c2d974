//! What search and the word filter both ignore: case, width, traditional forms, spaces and invisible characters.

use std::collections::HashMap;
use std::sync::LazyLock;

use hanconv::RawDictionary;
use jishi_kernel::text;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// Character by character, so that a word folds the same whatever surrounds it. The forms of Taiwan and
/// Hong Kong go by way of the standard ones: 裡, 裏, 里.
static SIMPLIFIED: LazyLock<HashMap<char, char>> = LazyLock::new(|| {
    let chars = |(from, to): (&str, &str)| from.chars().next().zip(to.chars().next());
    let mut table: HashMap<_, _> = RawDictionary::TSCharacters.iter().filter_map(chars).collect();
    let simplified: Vec<char> = table.values().copied().collect();
    let variants = RawDictionary::TWVariants.inv_iter().chain(RawDictionary::HKVariants.inv_iter());
    for (variant, standard) in variants.filter_map(chars).filter(|(variant, _)| !simplified.contains(variant))
    {
        let end = *table.get(&standard).unwrap_or(&standard);
        table.entry(variant).or_insert(end);
    }
    table
});

/// One character of a text in NFKC, without its case or its traditional form.
pub fn fold(c: char) -> impl Iterator<Item = char> {
    c.to_lowercase().filter(|c| !is_filler(*c)).map(|c| *SIMPLIFIED.get(&c).unwrap_or(&c))
}

/// A name as people search for it: folded, and also without accents or punctuation. Search indexes store
/// these, so it must stay the same in every release.
pub fn search_key(name: &str) -> String {
    let counts = |c: &char| !is_filler(*c) && c.general_category_group() != GeneralCategoryGroup::Punctuation;
    name.nfkc().filter(|c| !is_filler(*c)).flat_map(fold).nfd().filter(counts).nfc().collect()
}

/// The marks of scripts such as Thai and Devanagari are vowels, and stay; those of no script are decoration.
pub fn is_filler(c: char) -> bool {
    match c.general_category_group() {
        GeneralCategoryGroup::Mark => matches!(c,
            '\u{0300}'..='\u{036F}' | '\u{0488}' | '\u{0489}' | '\u{17B4}' | '\u{17B5}' | '\u{180B}'..='\u{180F}'
            | '\u{1AB0}'..='\u{1AFF}' | '\u{1DC0}'..='\u{1DFF}' | '\u{20D0}'..='\u{20FF}' | '\u{FE00}'..='\u{FE2F}'
            | '\u{E0100}'..='\u{E01EF}'),
        _ => !text::is_visible(c),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn search_keys_stay_as_they_are_stored() {
        for (name, key) in [
            ("北京 烤鴨·總店", "北京烤鸭总店"),
            ("Ｃａｆé İ", "cafei"),
            // The word filter sees through these; an index must not.
            ("Водка \u{430}dmin cas1no", "водка\u{430}dmincas1no"),
            ("カロ 1+1 👍", "カロ1+1👍"),
        ] {
            assert_eq!(search_key(name), key);
        }
    }
}
