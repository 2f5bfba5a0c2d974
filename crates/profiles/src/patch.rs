//! Merging a patch into a profile's fields: the one way in for members, operators and imports.

use jishi_kernel::input::{Field, Invalid, Problems, Unknown};
use jishi_kernel::{Timestamp, text};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::model::{Fields, Gender};
use crate::rules::{self, Rules};

/// A JSON merge patch: a field that is absent is kept, and null clears it.
#[derive(Clone, Debug, Deserialize, ToSchema)]
pub struct ProfilePatch {
    /// Any script; something visible; no emoji; not all digits. Only an operator may clear it.
    #[serde(default)]
    #[schema(value_type = Option<String>, min_length = 1, max_length = 64, example = "阿木")]
    pub(crate) nickname: Field<String>,
    /// Its host must be listed in the setting `url_hosts`.
    #[serde(default)]
    #[schema(value_type = Option<String>, max_length = 1024)]
    avatar_url: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<Gender>)]
    gender: Field<Gender>,
    #[serde(default)]
    #[schema(value_type = Option<String>, format = Date)]
    birthday: Field<String>,
    /// ISO 3166-1 alpha-2.
    #[serde(default)]
    #[schema(value_type = Option<String>, pattern = "^[A-Z]{2}$", example = "CN")]
    country: Field<String>,
    /// GB/T 2260.
    #[serde(default)]
    #[schema(value_type = Option<String>, pattern = "^[1-8][0-9]0000$", example = "440000")]
    province: Field<String>,
    /// GB/T 2260; it must lie in the province.
    #[serde(default)]
    #[schema(value_type = Option<String>, pattern = "^[1-8][0-9]{5}$", example = "440300")]
    city: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<String>, max_length = 255)]
    signature: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl ProfilePatch {
    pub const FIELDS: [&str; 8] =
        ["nickname", "avatar_url", "gender", "birthday", "country", "province", "city", "signature"];

    /// The fields after the patch.
    pub(crate) fn merge(
        self,
        old: &Fields,
        rules: &Rules,
        now: Timestamp,
        problems: &mut Problems,
    ) -> Fields {
        problems.add_unknown(&self.unknown);
        let today = rules.today(now);
        let old_gender = Some(old.gender);
        let new = Fields {
            nickname: problems.merge("nickname", self.nickname, &old.nickname, rules::nickname),
            avatar_url: problems.merge("avatar_url", self.avatar_url, &old.avatar_url, |url| rules.url(&url)),
            gender: problems.merge("gender", self.gender, &old_gender, Ok).unwrap_or_default(),
            birthday: problems.merge(
                "birthday",
                self.birthday.and_then(|text| rules::date(&text)),
                &old.birthday,
                |date| rules::birthday(date, today),
            ),
            country: problems.merge("country", self.country, &old.country, rules::country),
            province: problems.merge("province", self.province, &old.province, rules::province),
            city: problems.merge("city", self.city, &old.city, rules::city),
            signature: problems.merge("signature", self.signature, &old.signature, text::paragraph(255)),
        };
        if let (Some(city), Some(province)) = (&new.city, &new.province)
            && (new.city != old.city || new.province != old.province)
            && !rules::city_lies_in(city, province)
        {
            problems.add(
                "city",
                Invalid::new("outside_province", "must lie in the province; change or clear both"),
            );
        }
        new
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    fn merged(old: &Fields, patch: Value) -> jishi_kernel::Result<Fields> {
        let rules = Rules { time_zone: TimeZone::UTC, url_hosts: vec![] };
        let mut problems = Problems::default();
        let patch: ProfilePatch = serde_json::from_value(patch).unwrap();
        let new = patch.merge(old, &rules, "2027-01-01T00:00:00Z".parse().unwrap(), &mut problems);
        problems.finish_with(|| Some(new))
    }

    #[test]
    fn the_listed_fields_are_those_of_the_model() {
        let mut listed = ProfilePatch::FIELDS.to_vec();
        listed.sort_unstable();
        assert_eq!(json!(Fields::default()).as_object().unwrap().keys().collect::<Vec<_>>(), listed);
    }

    #[test]
    fn a_value_from_before_a_rule_may_be_sent_back_unchanged() {
        let old = Fields { nickname: Some("12345".into()), ..Fields::default() };
        assert!(merged(&old, json!({"nickname": "12345", "signature": "hi"})).is_ok());
        assert!(merged(&old, json!({"nickname": "123456"})).is_err());
    }

    #[test]
    fn a_new_province_must_still_hold_the_old_city() {
        let old = merged(&Fields::default(), json!({"province": "440000", "city": "440300"})).unwrap();
        assert!(merged(&old, json!({"province": "110000"})).unwrap_err().to_string().starts_with("city:"));
        assert!(merged(&old, json!({"province": "110000", "city": null})).is_ok());
    }

    fn valid_change() -> impl Strategy<Value = (&'static str, Value)> {
        let value = prop_oneof![
            "[a-z一-龥]{1,64}".prop_map(|name| ("nickname", name)),
            "[ -~😀-😏]{0,255}".prop_map(|text| ("signature", text)),
            "19[0-9]{2}-0[1-9]-1[0-9]".prop_map(|date| ("birthday", date)),
            "CN|JP|DE".prop_map(|code| ("country", code)),
            "44[0-9]{4}".prop_map(|code| ("city", code)),
        ];
        (value, any::<bool>()).prop_map(|((name, text), clears)| (name, json!((!clears).then_some(text))))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

        #[test]
        fn a_patch_sets_what_it_names_and_keeps_the_rest(
            patches in prop::collection::vec(prop::collection::btree_map(0..5, valid_change(), 0..5), 1..8),
        ) {
            let (mut fields, mut model) = (Fields::default(), json!(Fields::default()));
            for patch in patches {
                let patch = Value::from_iter(patch.into_values());
                patch.as_object().unwrap().iter().for_each(|(name, value)| model[name] = value.clone());
                fields = merged(&fields, patch).unwrap();
                prop_assert_eq!(&json!(fields), &model);
            }
        }
    }
}
