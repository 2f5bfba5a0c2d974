//! `jishi import members`: rows in, a transaction for each thousand.

use std::collections::HashSet;

use jishi_accounts::account::{Book, DetailsPatch};
use jishi_kernel::{Error, Id, MemberId, Result};
use jishi_platform::db::Reader;
use jishi_profiles::schema::{FieldType, Schema};
use jishi_profiles::{ProfilePatch, Profiles, Rulebook};
use jishi_words::Words;
use serde_json::{Map, Value};

use super::batch::{self, IfExists, Incoming, Verdict};
use super::table::{FileError, Row, Table};
use super::{Observer, Tally, cells};
use crate::Settings;

const ID_COLUMN: &str = "user_id";
const ROWS_PER_BATCH: usize = 1024;

pub struct MemberImport {
    table: Table,
    if_exists: IfExists,
    seen: HashSet<MemberId>,
}

impl MemberImport {
    pub fn new(table: Table, if_exists: IfExists) -> Result<Self, FileError> {
        table.require_columns(&[ID_COLUMN]).map(|()| Self { table, if_exists, seen: HashSet::new() })
    }

    pub async fn run(self, settings: Settings, observer: &mut impl Observer) -> Result<Tally> {
        let (rules, if_exists) = (settings.profile_rules.clone(), self.if_exists);
        let import = settings.with_platform(async |platform| {
            let profiles = Profiles::open(platform, rules, Words::open(platform).await?).await?;
            let store = async |batch: &[Incoming]| batch::store(platform, &profiles, batch, if_exists).await;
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
            Ok(batch::judge(&mut Reader::Peeking(db.as_ref()), &rulebook, &mut book, batch, if_exists)
                .await?
                .0)
        };
        self.in_batches(&rulebook.schema, preview, observer).await
    }

    async fn in_batches(
        mut self,
        schema: &Schema,
        mut judge: impl AsyncFnMut(&[Incoming]) -> Result<Vec<Verdict>>,
        observer: &mut impl Observer,
    ) -> Result<Tally> {
        let built_in = [&[ID_COLUMN][..], &ProfilePatch::FIELDS, &DetailsPatch::FIELDS].concat();
        self.table
            .review_columns(|name| built_in.contains(&name) || schema.field(name).is_some(), observer)?;
        let mut tally = Tally::default();
        loop {
            let rows: Result<Vec<Row>, _> = self.table.by_ref().take(ROWS_PER_BATCH).collect();
            let rows = rows?;
            if rows.is_empty() {
                return Ok(tally);
            }
            let mut batch = Vec::with_capacity(rows.len());
            let faults: Vec<_> = rows
                .iter()
                .map(|row| self.read(row, schema).map(|member| batch.push(member)).err())
                .collect();
            let mut verdicts = judge(&batch).await?.into_iter();
            for (row, fault) in rows.iter().zip(faults) {
                match fault
                    .map(|reason| Verdict::Refused(Error::Malformed(reason)))
                    .or_else(|| verdicts.next())
                {
                    Some(Verdict::Created) => tally.created += 1,
                    Some(Verdict::Updated) => tally.updated += 1,
                    Some(Verdict::Skipped) => tally.skipped += 1,
                    Some(Verdict::Refused(reason)) => {
                        tally.refused += 1;
                        observer.refused(row.line, &reason.to_string());
                    }
                    None => return Err(Error::internal("a row got no verdict")),
                }
            }
            observer.advanced(tally);
        }
    }

    fn read(&mut self, row: &Row, schema: &Schema) -> Result<Incoming, String> {
        // An empty cell says nothing, so an update keeps what is stored.
        let filled = self.table.filled(row)?;
        let id = member_id(filled.get(ID_COLUMN).copied())?;
        if !self.seen.insert(id) {
            return Err(format!("{ID_COLUMN}: {id} is also on an earlier line"));
        }
        let patch = |fields: &[&str]| -> Value {
            fields.iter().filter_map(|name| Some((*name, core_value(name, filled.get(name)?)))).collect()
        };
        let extension = |(key, cell): (&&str, &&str)| {
            Some((key.to_string(), extension_value(schema.field(key)?.kind, cell)))
        };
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
        })
    }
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

fn member_id(cell: Option<&str>) -> Result<MemberId, String> {
    let cell = cell.ok_or_else(|| format!("{ID_COLUMN}: is required"))?;
    MemberId::parse(cells::whole_number(cell)).ok_or_else(|| match cells::was_rounded(cell) {
        true => format!(
            "{ID_COLUMN}: {cell} was rounded by a spreadsheet; export it again with that column as text"
        ),
        false => format!("{ID_COLUMN}: {cell:?} is not a whole number from 1 to {}", i64::MAX),
    })
}
