//! The table of regions.

use std::collections::BTreeMap;

use jishi_kernel::input::{Invalid, Problems};
use jishi_kernel::{Actor, Result, boxed, text};
use jishi_platform::Platform;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::retrying;
use jishi_platform::documents::{Document, LiveDocument};
use serde::{Deserialize, Serialize};

use super::code::{self, code_prefix, province_of};
use crate::errors;

/// Names by GB/T 2260 code: two digits each for the province, the prefecture and the county.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Regions(pub BTreeMap<String, String>);

impl Default for Regions {
    fn default() -> Self {
        let rows =
            include_str!("../../data/regions.csv").lines().skip(1).filter_map(|line| line.split_once(','));
        Self(rows.map(|(code, name)| (code.to_owned(), name.to_owned())).collect())
    }
}

impl Document for Regions {
    const NAME: &'static str = "profiles.regions";
}

#[boxed]
impl Regions {
    pub(crate) fn name(&self, code: &str) -> Option<&String> {
        self.0.get(code)
    }

    pub(crate) fn province(&self, code: String) -> Result<String, Invalid> {
        self.city(code).ok().filter(|code| *code == province_of(code)).ok_or_else(errors::unknown_province)
    }

    /// Any level will do: Beijing and Hong Kong are their own city, and 429004 has no prefecture.
    pub(crate) fn city(&self, code: String) -> Result<String, Invalid> {
        self.0.contains_key(&code).then_some(code).ok_or_else(errors::unknown_region)
    }

    /// A municipality is its own city, although a table may list it again as a prefecture, as 110100 is 北京市.
    pub fn repeats_its_province(&self, code: &str) -> bool {
        code_prefix(code).len() == 4
            && self.0.contains_key(code)
            && self.name(&province_of(code)) == self.name(code)
    }

    /// The province's code for a prefecture that repeats it, and otherwise the same code.
    pub fn whole_city(&self, code: String) -> String {
        if self.repeats_its_province(&code) { province_of(&code) } else { code }
    }

    /// The nearest level above that the table has.
    fn parent(&self, code: &str) -> Option<String> {
        [format!("{}00", code.get(..4)?), province_of(code)]
            .into_iter()
            .find(|above| above != code && self.0.contains_key(above))
    }

    /// Tries each possible code, which costs far less than reading the whole table.
    pub(super) fn provinces(&self) -> impl Iterator<Item = (&String, &String)> {
        (10..100).filter_map(|digits| self.0.get_key_value(&format!("{digits}0000")))
    }

    pub(super) fn children(&self, parent: &str) -> impl Iterator<Item = (&String, &String)> {
        let within = code_prefix(parent);
        let near = self.0.range(within.to_owned()..).take_while(move |(code, _)| code.starts_with(within));
        near.filter(move |(code, _)| self.parent(code).as_deref() == Some(parent))
    }

    /// Adds a row of a table that is being read.
    pub fn add(&mut self, code: &str, name: &str) -> Result<()> {
        let mut problems = Problems::default();
        problems.check("code", code::check(code.to_owned()));
        if self.0.contains_key(code) {
            problems.add("code", errors::repeated_region());
        }
        problems.check("name", text::line(64)(name.to_owned()));
        problems.finish().map(|()| drop(self.0.insert(code.to_owned(), name.to_owned())))
    }

    pub fn lacks_province_of(&self, code: &str) -> bool {
        !self.0.contains_key(&province_of(code))
    }

    /// Makes this the table, and returns the one before.
    pub async fn install(&self, platform: &Platform, actor: &Actor) -> Result<Self> {
        let live = LiveDocument::<Self>::open(platform).await?;
        retrying(|| async {
            let mut write = platform.write().await?;
            let old = live.lock(&mut write).await?;
            if old.content != *self {
                let (before, after) = difference(&old.content, self);
                write.audit(Audit {
                    before: before.into(),
                    after: after.into(),
                    ..Audit::new(actor, "regions.changed", "regions".into())
                });
                live.commit(write, &old, self.clone()).await?;
            }
            Ok(old.content.clone())
        })
        .await
    }
}
