//! The table of regions. Profiles hold only codes, so a rename touches no member.

use std::collections::BTreeMap;

use jishi_kernel::input::{Digits, Field, Invalid, Problems, Request, Unknown};
use jishi_kernel::page::{Cursor, MAX_LIMIT, Page, PageRequest};
use jishi_kernel::{Actor, Result, text};
use jishi_platform::Platform;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::retrying;
use jishi_platform::documents::{Document, Live};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Profiles;

/// Names by GB/T 2260 code: two digits each for the province, the prefecture and the county.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Regions(pub BTreeMap<String, String>);

impl Default for Regions {
    fn default() -> Self {
        let rows =
            include_str!("../data/regions.csv").lines().skip(1).filter_map(|line| line.split_once(','));
        Self(rows.map(|(code, name)| (code.to_owned(), name.to_owned())).collect())
    }
}

impl Document for Regions {
    const NAME: &'static str = "profiles.regions";
}

/// The code of the province that a code lies in.
pub(crate) fn province_of(code: &str) -> String {
    format!("{}0000", code.get(..2).unwrap_or_default())
}

/// What the codes of a region and of all that lies in it begin with.
pub fn stem(code: &str) -> &str {
    code.strip_suffix("0000").or(code.strip_suffix("00")).unwrap_or(code)
}

/// The rule for a code's form.
pub(crate) fn code(text: String) -> Result<String, Invalid> {
    match matches!(text.as_bytes(), [b'1'..=b'9', rest @ ..] if rest.len() == 5 && rest.iter().all(u8::is_ascii_digit))
    {
        true => Ok(text),
        false => Err(Invalid::new("not_a_region", "must be six digits")),
    }
}

impl Regions {
    pub(crate) fn name(&self, code: &str) -> Option<&String> {
        self.0.get(code)
    }

    pub(crate) fn province(&self, code: String) -> Result<String, Invalid> {
        let refusal =
            || Invalid::new("not_a_region", "must be a province's code from /v1/regions, like 440000");
        self.city(code).ok().filter(|code| *code == province_of(code)).ok_or_else(refusal)
    }

    /// Any level will do: Beijing and Hong Kong are their own city, and 429004 has no prefecture.
    pub(crate) fn city(&self, code: String) -> Result<String, Invalid> {
        let refusal = || Invalid::new("not_a_region", "must be a code from /v1/regions, like 440300");
        self.0.contains_key(&code).then_some(code).ok_or_else(refusal)
    }

    /// The nearest level above that the table has.
    fn parent(&self, code: &str) -> Option<String> {
        [format!("{}00", code.get(..4)?), province_of(code)]
            .into_iter()
            .find(|above| above != code && self.0.contains_key(above))
    }

    fn children(&self, parent: Option<&str>) -> impl Iterator<Item = (&String, &String)> {
        let within = parent.map_or("", stem);
        let near = self.0.range(within.to_owned()..).take_while(move |(code, _)| code.starts_with(within));
        near.filter(move |(code, _)| match parent {
            None => code.ends_with("0000"),
            Some(_) => self.parent(code).as_deref() == parent,
        })
    }

    /// Adds a row of a table that is being read.
    pub fn add(&mut self, code: &str, name: &str) -> Result<()> {
        let mut problems = Problems::default();
        problems.check("code", self::code(code.to_owned()));
        if self.0.contains_key(code) {
            problems.add("code", Invalid::new("repeated", "is also on an earlier line"));
        }
        problems.check("name", text::line(64)(name.to_owned()));
        problems.finish().map(|()| drop(self.0.insert(code.to_owned(), name.to_owned())))
    }

    pub fn lacks_province_of(&self, code: &str) -> bool {
        !self.0.contains_key(&province_of(code))
    }

    /// Makes this the table, and returns the one before.
    pub async fn install(&self, platform: &Platform, actor: &Actor) -> Result<Self> {
        let live = Live::<Self>::open(platform).await?;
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

#[derive(Serialize, ToSchema)]
pub struct Region {
    #[schema(example = "440300")]
    pub code: String,
    #[schema(example = "深圳市")]
    pub name: String,
    pub has_children: bool,
}

#[derive(Request)]
#[request(query)]
pub struct RegionQuery {
    /// A region's code
    parent: Field<String>,
    /// At most, and by default, 100
    #[request(default = MAX_LIMIT)]
    limit: Field<Digits<1, MAX_LIMIT>>,
    /// The `next_cursor` of the page before
    cursor: Field<Cursor>,
    unknown: Unknown,
}

impl Profiles {
    /// The provinces, or the level below `parent`, by code.
    pub fn list_regions(&self, query: RegionQuery) -> Result<Page<Region>> {
        let (regions, mut problems) = (self.regions.get(), Problems::default());
        let parent = problems.optional_with("parent", query.parent, |code| regions.city(code));
        problems.add_unknown(&query.unknown);
        let limit = problems.optional("limit", query.limit).unwrap_or(MAX_LIMIT);
        let page = PageRequest::after(problems.optional("cursor", query.cursor), limit);
        problems.finish()?;
        let last = format!("{:06}", page.last.unwrap_or(0));
        let items =
            regions.children(parent.as_deref()).filter(|(code, _)| **code > last).map(|(code, name)| {
                Region {
                    code: code.clone(),
                    name: name.clone(),
                    has_children: regions.children(Some(code)).next().is_some(),
                }
            });
        Ok(page.page(items.collect(), |region| region.code.parse::<i64>().unwrap_or_default()))
    }
}
