//! One row as a member.

use jishi_accounts::account::DetailsPatch;
use jishi_points::MAX_POINTS;
use jishi_profiles::schema::{FieldType, Schema};
use jishi_profiles::{ProfilePatch, Rulebook};
use serde_json::{Map, Value};

use super::batch::Incoming;
use super::mapping::Mapping;
use super::places::Places;
use super::table::{Filled, Header};
use super::{FileError, Observer, cells, rows};

pub const ID_COLUMN: &str = "user_id";
const POINTS_COLUMN: &str = "points";

pub struct MemberReader<'a> {
    schema: &'a Schema,
    mapping: &'a Mapping,
    places: Places,
    /// In these an empty cell clears what is stored.
    pub mirrored: Vec<String>,
    /// Which of 0, 1 and 2 have stood for a gender.
    gender_codes: [bool; 3],
    has_read_null_as_text: bool,
    is_export: bool,
}

impl<'a> MemberReader<'a> {
    /// Also settles which columns of `header` are used.
    pub fn new(
        rulebook: &'a Rulebook,
        mapping: &'a Mapping,
        header: &mut Header,
        observer: &mut impl Observer,
    ) -> Result<Self, FileError> {
        let schema = &rulebook.schema.content;
        let built_in =
            [&[ID_COLUMN, POINTS_COLUMN][..], &ProfilePatch::FIELDS, &DetailsPatch::FIELDS].concat();
        let is_used = |name: &str| built_in.contains(&name) || schema.field(name).is_some();
        if let Some(name) = mapping.columns.values().chain(mapping.values.keys()).find(|name| !is_used(name))
        {
            return Err(FileError::Header(format!(
                "the mapping names {name}, which is no field of a member"
            )));
        }
        if let Some((theirs, _)) = mapping.columns.iter().find(|(_, ours)| !header.has(ours)) {
            observer.warn(&format!("the mapping renames {theirs:?}, but there is no such column"));
        }
        // An extension field keeps its own column, even if that is also a usual name for something else.
        for (column, name) in header.columns.iter_mut().zip(&header.names) {
            if !column.is_empty()
                && !mapping.columns.values().any(|ours| ours == column)
                && schema.field(&name.to_lowercase()).is_some()
            {
                *column = name.to_lowercase();
            }
        }
        header.review(is_used, observer)?;
        Ok(Self {
            schema,
            mapping,
            places: Places::new(&rulebook.regions),
            mirrored: Vec::new(),
            gender_codes: [false; 3],
            has_read_null_as_text: false,
            is_export: crate::export::holds_balances(&header.names),
        })
    }

    pub fn read(&mut self, filled: &Filled) -> Result<Incoming, String> {
        let (mapping, mut values) =
            (self.mapping, Map::from_iter(self.mirrored.iter().map(|column| (column.clone(), Value::Null))));
        let cell_of =
            |column: &str| Some(mapping.value(column, filled.get(column)?)).filter(|cell| !cell.is_empty());
        let id =
            rows::read_id(ID_COLUMN, cell_of(ID_COLUMN).ok_or_else(|| format!("{ID_COLUMN}: is required"))?)?;
        let mut faults = Vec::new();
        for (column, cell) in filled.keys().filter_map(|column| Some((*column, cell_of(column)?))) {
            self.has_read_null_as_text |= matches!(cell, "NULL" | "\\N");
            match self.value(column, cell, cell_of("province")) {
                Ok(Some(Value::String(text))) if cells::is_rounded_code(&text) => {
                    faults.push(format!("{column}: {text} was rounded by a spreadsheet; export it as text"));
                }
                Ok(Some(Value::Array(_))) if cells::is_nearly_json(cell) => {
                    faults.push(format!(
                        "{column}: {cell:?} is neither JSON nor items with commas between them"
                    ));
                }
                Ok(Some(value)) => drop(values.insert(column.to_owned(), value)),
                Ok(None) => {}
                Err(fault) => faults.push(format!("{column}: {fault}")),
            }
        }
        if !faults.is_empty() {
            return Err(faults.join("; "));
        }

        values.remove(ID_COLUMN);
        let points = values.remove(POINTS_COLUMN).map(|points| points.as_i64().unwrap_or(0));
        let mut take =
            |fields: &[&str]| Value::from_iter(fields.iter().filter_map(|name| values.remove_entry(*name)));
        let (mut profile, details) = (take(&ProfilePatch::FIELDS), take(&DetailsPatch::FIELDS));
        if !values.is_empty() {
            profile["extra"] = values.into();
        }
        let unreadable = |error: serde_json::Error| error.to_string();
        let (profile, details) = (
            serde_json::from_value(profile).map_err(unreadable)?,
            serde_json::from_value(details).map_err(unreadable)?,
        );
        Ok(Incoming { id, profile, details, points, are_points_a_balance: self.is_export })
    }

    fn value(&mut self, column: &str, cell: &str, province: Option<&str>) -> Result<Option<Value>, String> {
        let code = |cell| {
            Some(cells::whole_number(cell).to_owned())
                .filter(|code| code.bytes().all(|byte| byte.is_ascii_digit()))
        };
        let province_code = |cell| code(cell).map_or_else(|| self.places.province(cell), Ok);
        let kind = if column == "birthday" {
            Some(FieldType::Date)
        } else {
            self.schema.field(column).map(|field| field.kind)
        };
        Ok(Some(match (column, kind) {
            // MySQL's way to have no date.
            (_, Some(FieldType::Date)) if cell.starts_with("0000-00-00") => return Ok(None),
            (_, Some(FieldType::Date)) => cells::date(cell, self.mapping.date_order)?.into(),
            (_, Some(kind)) => kind.convert(cell.into()),
            (POINTS_COLUMN, _) => {
                let points = cells::amount(cell).filter(|points| (0..=MAX_POINTS).contains(points));
                points
                    .ok_or_else(|| {
                        format!(
                            "{cell:?} is not a whole number from 0 to {MAX_POINTS}, written in plain digits"
                        )
                    })?
                    .into()
            }
            ("province", _) => province_code(cell)?.into(),
            ("city", _) => code(cell)
                .map_or_else(
                    || self.places.city(cell, province.and_then(|cell| province_code(cell).ok()).as_deref()),
                    Ok,
                )?
                .into(),
            ("gender", _) => {
                if let Ok(code @ 0..=2) = cells::whole_number(cell).parse::<usize>() {
                    self.gender_codes[code] = true;
                }
                cells::gender(cell)?.into()
            }
            ("country", _) if cell == "中国" => "CN".into(),
            ("country", _) => cell.to_ascii_uppercase().into(),
            // An export guards the plus sign with an apostrophe.
            ("phone", _) => cells::whole_number(cell.trim_start_matches('\'')).into(),
            _ => cell.into(),
        }))
    }

    /// For what only all rows together show.
    pub fn conclude(&self, observer: &mut impl Observer) {
        if self.has_read_null_as_text {
            observer.warn(
                "NULL or \\N was read as text; if it means no value, list it under empty in a --mapping file",
            );
        }
        if self.gender_codes == [true, true, false] {
            observer.warn(
                "gender has 0 and 1 but never 2. 0 was read as unknown and 1 as male; if they mean something else, \
                 say so in a --mapping file and import again with --update",
            );
        }
    }
}
