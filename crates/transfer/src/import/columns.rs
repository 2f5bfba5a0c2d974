//! The columns that each import reads, and which of them a header's name means.

use jishi_profiles::schema::{FieldType, Schema};

use super::column::{Kind, MEMBER_ID, SHOP_ID, plain};
use super::header_names::{
    self, BuiltIn, HINTS, MEMBER_WORDS, MEMBERS, REGIONS, SHOP_WORDS, SHOPS, YUAN_UNITS,
};
use super::mapping::Mapping;
use super::refusals_format;
use crate::export;

/// How well a header's name fits a column; the first is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    OwnName,
    /// The label that operators gave to an extension field.
    Label,
    UsualName,
    LastResort,
    /// One of those after a word for the record, as in 餐厅地址.
    Prefixed,
}

pub(super) struct Column {
    pub name: String,
    pub kind: Kind,
    pub chinese_name: Option<String>,
    /// As [`plain`] leaves them.
    other_names: Vec<(String, Fit)>,
}

pub struct Columns {
    pub(super) all: Vec<Column>,
    /// The header is the first row that has one of these.
    pub(super) keys: &'static [&'static str],
    /// What a row stands for, such as "shop".
    pub(super) record: &'static str,
    /// The Chinese words for that.
    record_words: &'static str,
}

fn snake_case(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}

impl Columns {
    fn new(
        built_in: &[BuiltIn],
        keys: &'static [&'static str],
        record: &'static str,
        record_words: &'static str,
    ) -> Self {
        let column = |&(name, kind, usual, last_resorts): &BuiltIn| {
            let mut other_names = vec![(plain(name), Fit::UsualName)];
            other_names.extend(usual.split_whitespace().map(|name| (plain(name), Fit::UsualName)));
            other_names.extend(last_resorts.split_whitespace().map(|name| (plain(name), Fit::LastResort)));
            if kind == Kind::Yuan {
                for name in last_resorts.split_whitespace() {
                    other_names.extend(YUAN_UNITS.map(|unit| (plain(name) + unit, Fit::UsualName)));
                }
            }
            let chinese_name = usual.split_whitespace().next().map(String::from);
            Column { name: name.into(), kind, chinese_name, other_names }
        };
        Self { all: built_in.iter().map(column).collect(), keys, record, record_words }
    }

    /// Without the extension fields, which is enough to find the header.
    pub fn of_members() -> Self {
        Self::new(MEMBERS, &[MEMBER_ID], "member", MEMBER_WORDS)
    }

    pub fn of_shops() -> Self {
        Self::new(SHOPS, &[SHOP_ID, "name"], "shop", SHOP_WORDS)
    }

    pub fn of_regions() -> Self {
        Self::new(REGIONS, &["code", "name"], "region", "")
    }

    pub fn with_fields(mut self, schema: &Schema) -> Self {
        for (key, field) in schema.in_use() {
            let kind = match field.kind {
                FieldType::Text | FieldType::Url => Kind::Text,
                FieldType::Number => Kind::Decimal,
                FieldType::Boolean | FieldType::Choice => Kind::Choice,
                FieldType::Date => Kind::Date,
                FieldType::TextList => Kind::List,
            };
            let mut other_names = vec![(plain(key), Fit::UsualName)];
            other_names.extend(field.label_zh.iter().map(|label| (plain(label), Fit::Label)));
            other_names.extend(field.label.iter().map(|label| (plain(label), Fit::LastResort)));
            other_names.extend(header_names::of_field(key).map(|name| (plain(name), Fit::LastResort)));
            // "Status" is a field's label, but in an export it is the member's own status.
            other_names.retain(|(name, _)| {
                !name.is_empty() && !export::is_member_fact(name) && !self.is_key_name(name)
            });
            self.all.push(Column {
                name: key.clone(),
                kind,
                chinese_name: field.label_zh.clone(),
                other_names,
            });
        }
        self
    }

    pub(super) fn get(&self, name: &str) -> Option<&Column> {
        self.all.iter().find(|column| column.name == name)
    }

    pub(super) fn is_key_name(&self, name: &str) -> bool {
        let name = plain(name);
        let mut keys = self.keys.iter().filter_map(|key| self.get(key));
        keys.any(|key| key.other_names.iter().any(|(other, fit)| *other == name && *fit != Fit::LastResort))
    }

    /// Jishi's name for each of a header's: empty if it is to be ignored, and unchanged if it names no column.
    /// Of two that name the same column, the one that fits worse is not used.
    pub(super) fn resolve(&self, names: &[String], mapping: &Mapping) -> Vec<String> {
        let is_ignored = |name: &str| mapping.ignores(name) || refusals_format::COLUMNS.contains(&name);
        let found: Vec<_> =
            names.iter().map(|name| self.find(name, mapping).filter(|_| !is_ignored(name))).collect();
        let has_better = |column: &str, fit: Fit| {
            found.iter().flatten().any(|(other, other_fit)| *other == column && *other_fit < fit)
        };
        let resolve = |(name, found): (&String, &Option<(&str, Fit)>)| match *found {
            Some((column, fit)) if !has_better(column, fit) => column.to_owned(),
            _ if is_ignored(name) => String::new(),
            _ => snake_case(name),
        };
        names.iter().zip(&found).map(resolve).collect()
    }

    fn find<'a>(&'a self, name: &str, mapping: &'a Mapping) -> Option<(&'a str, Fit)> {
        let own = mapping.column(name).or_else(|| Some(self.get(&snake_case(name))?.name.as_str()));
        if let Some(own) = own {
            return Some((own, Fit::OwnName));
        }
        let name = plain(name);
        let without_hint = HINTS.iter().find_map(|hint| name.strip_suffix(hint)).unwrap_or(&name);
        let without_prefix = || {
            let rest =
                self.record_words.split_whitespace().find_map(|word| without_hint.strip_prefix(word))?;
            self.best_fit(rest).map(|(column, _)| (column, Fit::Prefixed))
        };
        self.best_fit(&name).or_else(|| self.best_fit(without_hint)).or_else(without_prefix)
    }

    /// `None` also if two columns fit equally well.
    fn best_fit(&self, name: &str) -> Option<(&str, Fit)> {
        let mut fits = Vec::new();
        for column in &self.all {
            let named = column.other_names.iter().filter(|(other, _)| other == name);
            fits.extend(named.map(|(_, fit)| *fit).min().map(|fit| (column.name.as_str(), fit)));
        }
        fits.sort_by_key(|(_, fit)| *fit);
        match fits[..] {
            [(_, best), (_, next), ..] if best == next => None,
            _ => fits.first().copied(),
        }
    }
}

#[cfg(test)]
mod tests {
    use jishi_accounts::account::DetailsPatch;
    use jishi_profiles::ProfilePatch;

    use super::*;

    #[test]
    fn every_built_in_field_of_a_member_has_a_column() {
        let columns = Columns::of_members();
        for field in ProfilePatch::FIELDS.iter().chain(&DetailsPatch::FIELDS) {
            assert!(columns.get(field).is_some(), "{field}");
        }
    }
}
