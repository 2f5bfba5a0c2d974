//! The word lists, ready to search.

use aho_corasick::{AhoCorasick, BuildError, Match};
use jishi_kernel::input::Invalid;
use jishi_platform::documents::Document;
use serde::{Deserialize, Serialize};

use crate::fold::Folded;
use crate::lists::Lists;

const RESERVED: [&str; 12] = [
    "管理员",
    "官方",
    "客服",
    "版主",
    "系统消息",
    "系统通知",
    "admin",
    "administrator",
    "moderator",
    "official",
    "staff",
    "support",
];

#[derive(Serialize, Deserialize)]
#[serde(try_from = "Lists")]
pub struct Filter {
    #[serde(flatten)]
    pub lists: Lists,
    #[serde(skip_serializing)]
    blocked: AhoCorasick,
    #[serde(skip_serializing)]
    allowed: AhoCorasick,
    #[serde(skip_serializing)]
    reserved: AhoCorasick,
}

impl TryFrom<Lists> for Filter {
    type Error = BuildError;

    fn try_from(lists: Lists) -> Result<Self, BuildError> {
        let build = |words: &[String]| AhoCorasick::new(words.iter().map(|word| Folded::new(word).text));
        Ok(Self {
            blocked: build(&lists.blocked)?,
            allowed: build(&lists.allowed)?,
            reserved: build(&lists.reserved)?,
            lists,
        })
    }
}

impl Default for Filter {
    fn default() -> Self {
        // 上官 is a surname.
        let lists = Lists {
            blocked: Vec::new(),
            allowed: vec!["上官方".into()],
            reserved: RESERVED.map(String::from).into(),
        };
        lists.try_into().expect("a dozen words fit an automaton")
    }
}

impl Document for Filter {
    const NAME: &'static str = "words.lists";
}

impl Filter {
    /// The refusal does not name the word, or the list could be read out by trying.
    pub fn check(&self, text: &str) -> Result<(), Invalid> {
        match self.blocked_in(text).is_empty() {
            true => Ok(()),
            false => Err(Invalid::new("blocked_word", "contains a word that is not allowed")),
        }
    }

    pub fn check_reserved(&self, name: &str) -> Result<(), Invalid> {
        match self.reserved_in(name).is_empty() {
            true => Ok(()),
            false => Err(Invalid::new("reserved_word", "contains a word that is reserved for staff")),
        }
    }

    /// Across a space, Latin letters must make whole words: `ass` is not in "as soon".
    pub fn blocked_in(&self, text: &str) -> Vec<&str> {
        let counts =
            |text: &Folded, start, end| !(text.has_gap_within(start, end) && text.cuts_a_word(start, end));
        self.find(&self.blocked, &self.lists.blocked, text, counts)
    }

    /// Latin letters must always make whole words: Padmini is no admin.
    pub fn reserved_in(&self, name: &str) -> Vec<&str> {
        self.find(&self.reserved, &self.lists.reserved, name, |text, start, end| {
            !text.cuts_a_word(start, end)
        })
    }

    fn find<'a>(
        &self,
        searcher: &AhoCorasick,
        words: &'a [String],
        text: &str,
        counts: impl Fn(&Folded, usize, usize) -> bool,
    ) -> Vec<&'a str> {
        if words.is_empty() {
            return Vec::new();
        }
        let folded = Folded::new(text);
        // For each offset, the furthest end of an allowed word that starts there or before.
        let mut allowed_until = vec![0; folded.text.len() + 1];
        for found in self.allowed.find_overlapping_iter(&folded.text) {
            allowed_until[found.start()] = found.end();
        }
        (1..allowed_until.len())
            .for_each(|at| allowed_until[at] = allowed_until[at].max(allowed_until[at - 1]));
        let is_hit =
            |hit: &Match| allowed_until[hit.start()] < hit.end() && counts(&folded, hit.start(), hit.end());
        let hits = searcher.find_overlapping_iter(&folded.text).filter(is_hit);
        let numbers: std::collections::BTreeSet<_> = hits.map(|hit| hit.pattern().as_usize()).collect();
        numbers.into_iter().map(|number| words[number].as_str()).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn filter(blocked: &[&str], allowed: &[&str]) -> Filter {
        let list = |words: &[&str]| words.iter().map(|word| word.to_string()).collect();
        Lists { blocked: list(blocked), allowed: list(allowed), reserved: Vec::new() }.try_into().unwrap()
    }

    #[test]
    fn an_allowed_word_excuses_only_what_lies_inside_it() {
        let filter = filter(&["代购", "物流单"], &["现代购物"]);
        assert_eq!(filter.blocked_in("现代购物中心"), [""; 0]);
        assert_eq!(filter.blocked_in("現代購物中心"), [""; 0]);
        assert_eq!(filter.blocked_in("现代购物找代购"), ["代购"]);
        assert_eq!(filter.blocked_in("现代购物流单"), ["物流单"]);
    }

    #[test]
    fn disguises_do_not_help() {
        let filter = filter(&["代开发票", "6位QQ", "Casino", "專業代理", "那里"], &[]);
        for text in [
            "代开\u{3000}发票",
            "代開發票",
            "６位ｑｑ",
            "ＣＡＳＩＮＯ",
            "c a s i n o",
            "cas\u{200B}i\u{AD}nos",
            "𝐜𝐚𝐬𝐢𝐧𝐨s",
            "专业代理",
            "那裡",
            "代\u{336}开\u{336}发票",
        ] {
            assert!(filter.check(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_word_is_not_pieced_together_from_parts_of_others() {
        let filter = filter(&["ass", "代购", "कल"], &[]);
        for text in ["as soon", "这是现代，购物方便", "काला"] {
            assert!(filter.check(text).is_ok(), "{text}");
        }
    }

    #[test]
    fn a_name_may_hold_the_letters_of_a_reserved_word_but_not_the_word() {
        let filter = Filter::default();
        for name in ["Padmini", "Brad Minter", "Stafford", "上官方舟"] {
            assert!(filter.check_reserved(name).is_ok(), "{name}");
        }
        for name in ["ADMIN", "admin01", "SuperAdmin", "a d m i n", "集市官方", "管理員小王"] {
            assert!(filter.check_reserved(name).is_err(), "{name}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() })]

        #[test]
        fn a_blocked_word_is_found_whatever_is_hidden_in_it(
            word in "[一-龥]{2,6}",
            around in "\\PC{0,8}",
            fillers in prop::collection::vec("[ \t\n\u{3000}\u{200B}\u{200D}\u{FEFF}\u{AD}\u{3164}\u{FE0F}]{0,2}", 6),
        ) {
            let disguised: String = word.chars().zip(fillers).map(|(c, filler)| format!("{c}{filler}")).collect();
            prop_assert!(filter(&[&word], &[]).check(&[&*around, &disguised, &around].concat()).is_err());
        }
    }
}
