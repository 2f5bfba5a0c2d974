//! The lists that operators keep, and the two ways to change them.

use std::collections::HashSet;

use jishi_kernel::input::{Field, Invalid, Problems, Unknown, at_most};
use jishi_kernel::{Result, text};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

const MAX_WORDS: usize = 50_000;
const MAX_WORD_CHARS: usize = 64;
/// Of a refused word, so that it can be found in a long list.
const QUOTED_CHARS: usize = 16;

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Lists {
    /// Refused in everything that members write.
    pub blocked: Vec<String>,
    /// A blocked or reserved word that lies wholly inside one of these passes.
    pub allowed: Vec<String>,
    /// Refused in a nickname, unless an operator sets it.
    pub reserved: Vec<String>,
}

impl Lists {
    /// An audit record holds the words that went and came, not two copies of the lists.
    pub(crate) fn missing_from(&self, other: &Self) -> Value {
        let only = |these: &[String], those: &[String]| {
            let those: HashSet<_> = those.iter().collect();
            json!(Vec::from_iter(these.iter().filter(|word| !those.contains(word))))
        };
        json!({
            "blocked": only(&self.blocked, &other.blocked),
            "allowed": only(&self.allowed, &other.allowed),
            "reserved": only(&self.reserved, &other.reserved),
        })
    }
}

/// Each list that is given replaces the stored one. Blank and repeated words are dropped.
#[derive(Deserialize, ToSchema)]
pub struct WordListsPatch {
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 50_000)]
    blocked: Field<Vec<String>>,
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 50_000)]
    allowed: Field<Vec<String>>,
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 50_000)]
    reserved: Field<Vec<String>>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl WordListsPatch {
    pub(crate) fn apply(&self, old: &Lists) -> Result<Lists> {
        let mut problems = Problems::new(&self.unknown);
        let mut merge = |name, new: &Field<Vec<String>>, old: &Vec<String>| {
            problems.merge_with(name, new.clone(), &Some(old.clone()), tidy).unwrap_or_default()
        };
        let lists = Lists {
            blocked: merge("blocked", &self.blocked, &old.blocked),
            allowed: merge("allowed", &self.allowed, &old.allowed),
            reserved: merge("reserved", &self.reserved, &old.reserved),
        };
        problems.finish().map(|()| lists)
    }
}

/// Words to add and to remove. All other words stay, whoever added them. Removals are applied first.
#[derive(Deserialize, ToSchema)]
pub struct WordChanges {
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 50_000)]
    add_blocked: Field<Vec<String>>,
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 50_000)]
    remove_blocked: Field<Vec<String>>,
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 50_000)]
    add_allowed: Field<Vec<String>>,
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 50_000)]
    remove_allowed: Field<Vec<String>>,
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 50_000)]
    add_reserved: Field<Vec<String>>,
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 50_000)]
    remove_reserved: Field<Vec<String>>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl WordChanges {
    pub(crate) fn apply(&self, old: &Lists) -> Result<Lists> {
        let mut problems = Problems::new(&self.unknown);
        let mut change =
            |list: &str, old: &[String], add: &Field<Vec<String>>, remove: &Field<Vec<String>>| {
                let add_name = format!("add_{list}");
                let added = problems.optional_with(&add_name, add.clone(), tidy).unwrap_or_default();
                let removed = problems.optional_with(&format!("remove_{list}"), remove.clone(), tidy);
                let removed: HashSet<String> = removed.into_iter().flatten().collect();
                let kept = old.iter().filter(|word| !removed.contains(*word)).cloned();
                let mut seen = HashSet::new();
                let words = Vec::from_iter(kept.chain(added).filter(|word| seen.insert(word.clone())));
                problems.check(&add_name, at_most(MAX_WORDS)(words)).unwrap_or_default()
            };
        let lists = Lists {
            blocked: change("blocked", &old.blocked, &self.add_blocked, &self.remove_blocked),
            allowed: change("allowed", &old.allowed, &self.add_allowed, &self.remove_allowed),
            reserved: change("reserved", &old.reserved, &self.add_reserved, &self.remove_reserved),
        };
        problems.finish().map(|()| lists)
    }
}

/// Lists are pasted from files, with their blank lines and line ends.
fn tidy(words: Vec<String>) -> Result<Vec<String>, Invalid> {
    let mut seen = HashSet::new();
    let mut kept = Vec::new();
    for word in at_most(MAX_WORDS)(words)? {
        if !word.chars().any(text::is_visible) {
            continue;
        }
        let word = word.trim();
        let word = text::line(MAX_WORD_CHARS)(word.to_owned()).map_err(|invalid| {
            let start = text::truncate(word, QUOTED_CHARS);
            Invalid::new(invalid.code, format!("the word that begins {start:?} {}", invalid.message))
        })?;
        if seen.insert(word.clone()) {
            kept.push(word);
        }
    }
    Ok(kept)
}
