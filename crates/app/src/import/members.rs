//! `jishi import members`: rows in, a transaction for each thousand.

use std::collections::HashSet;

use jishi_accounts::account::{Book, DetailsPatch};
use jishi_kernel::{MemberId, Result};
use jishi_platform::db::Reader;
use jishi_points::{Ledger, MAX_POINTS};
use jishi_profiles::schema::{FieldType, Schema};
use jishi_profiles::{ProfilePatch, Profiles, Rulebook};
use jishi_words::Words;
use serde_json::{Map, Value};

use super::batch::{self, Incoming};
use super::rows::{self, Filled, IfExists, Verdict};
use super::table::{FileError, Table};
use super::{Observer, Tally, cells};
use crate::Settings;

const ID_COLUMN: &str = "user_id";
const POINTS_COLUMN: &str = "points";

pub struct MemberImport {
    table: Table,
    if_exists: IfExists,
}

impl MemberImport {
    pub fn new(table: Table, if_exists: IfExists) -> Result<Self, FileError> {
        table.require_columns(&[ID_COLUMN]).map(|()| Self { table, if_exists })
    }

    pub async fn run(self, settings: Settings, observer: &mut impl Observer) -> Result<Tally> {
        let (rules, if_exists) = (settings.profile_rules.clone(), self.if_exists);
        let import = settings.with_platform(async |platform| {
            let profiles = Profiles::open(platform, rules, Words::open(platform).await?).await?;
            let ledger = Ledger::open(platform).await?;
            let store =
                async |batch: &[Incoming]| batch::store(platform, &profiles, &ledger, batch, if_exists).await;
            self.in_batches(&profiles.rulebook().schema, store, observer).await
        });
        import.await
    }

    /// Reports what [`Self::run`] would, and neither creates nor changes a database.
    pub async fn dry_run(self, settings: Settings, observer: &mut impl Observer) -> Result<Tally> {
        let (db, if_exists) = (settings.open_existing().await?, self.if_exists);
        // One book for all batches stands in for the phones that a real run would have stored.
        let (rulebook, mut book) =
            (Rulebook::peek(db.as_ref(), settings.profile_rules).await?, Book::default());
        let preview = async |batch: &[Incoming]| {
            Ok(batch::judge(&mut Reader::Peeking(db.as_ref()), &rulebook, None, &mut book, batch, if_exists)
                .await?
                .verdicts)
        };
        self.in_batches(&rulebook.schema, preview, observer).await
    }

    async fn in_batches(
        self,
        schema: &Schema,
        judge: impl AsyncFnMut(&[Incoming]) -> Result<Vec<Verdict>>,
        observer: &mut impl Observer,
    ) -> Result<Tally> {
        let built_in =
            [&[ID_COLUMN, POINTS_COLUMN][..], &ProfilePatch::FIELDS, &DetailsPatch::FIELDS].concat();
        self.table
            .review_columns(|name| built_in.contains(&name) || schema.field(name).is_some(), observer)?;
        let mut seen = HashSet::new();
        rows::in_batches(self.table, |filled| read(filled, schema, &mut seen), judge, observer).await
    }
}

fn read(filled: &Filled, schema: &Schema, seen: &mut HashSet<MemberId>) -> Result<Incoming, String> {
    let id =
        rows::read_id(ID_COLUMN, filled.get(ID_COLUMN).ok_or_else(|| format!("{ID_COLUMN}: is required"))?)?;
    if !seen.insert(id) {
        return Err(format!("{ID_COLUMN}: {id} is also on an earlier line"));
    }
    let patch = |fields: &[&str]| -> Value {
        fields.iter().filter_map(|name| Some((*name, core_value(name, filled.get(name)?)))).collect()
    };
    let extension =
        |(key, cell): (&&str, &&str)| Some((key.to_string(), extension_value(schema.field(key)?.kind, cell)));
    let (mut profile, extra) =
        (patch(&ProfilePatch::FIELDS), Map::from_iter(filled.iter().filter_map(extension)));
    if !extra.is_empty() {
        profile["extra"] = extra.into();
    }
    let unreadable = |error: serde_json::Error| error.to_string();
    Ok(Incoming {
        id,
        profile: serde_json::from_value(profile).map_err(unreadable)?,
        details: serde_json::from_value(patch(&DetailsPatch::FIELDS)).map_err(unreadable)?,
        points: filled.get(POINTS_COLUMN).map_or(Ok(0), |cell| read_points(cell))?,
    })
}

fn read_points(cell: &str) -> Result<i64, String> {
    let points = cells::amount(cell).filter(|points| (0..=MAX_POINTS).contains(points));
    points.ok_or_else(|| {
        format!(
            "{POINTS_COLUMN}: {cell:?} is not a whole number from 0 to {MAX_POINTS}, written in plain digits"
        )
    })
}

fn core_value(column: &str, cell: &str) -> String {
    match column {
        "birthday" => cells::date(cell).unwrap_or_else(|| cell.to_owned()),
        "province" | "city" | "phone" => cells::whole_number(cell).to_owned(),
        "gender" => cell.to_ascii_lowercase(),
        "country" => cell.to_ascii_uppercase(),
        _ => cell.to_owned(),
    }
}

fn extension_value(kind: FieldType, cell: &str) -> Value {
    match (kind, cells::date(cell)) {
        (FieldType::Date, Some(date)) => date.into(),
        _ => kind.convert(cell.into()),
    }
}
