//! One row as a member.

use jishi_accounts::account::DetailsPatch;
use jishi_kernel::{MemberId, Message};
use jishi_points::MAX_POINTS;
use jishi_profiles::schema::{FieldType, Schema};
use jishi_profiles::{ProfileContext, ProfilePatch};
use serde_json::{Map, Value};

use super::batch::Incoming;
use super::column::MEMBER_ID;
use super::columns::Columns;
use super::mapping::DateOrder;
use super::places::Places;
use super::rows::RecordReader;
use super::table::{Filled, Header};
use super::{FileError, Observer, cells, choices, dates, rows};
use crate::errors;

const POINTS_COLUMN: &str = "points";

pub struct MemberReader<'a> {
    schema: &'a Schema,
    date_order: Option<DateOrder>,
    places: Places,
    /// In these an empty cell clears what is stored.
    pub mirrored: Vec<String>,
    /// Which of 0, 1 and 2 have stood for a gender.
    gender_codes: [bool; 3],
    null_warning: Option<Message>,
    pub is_export: bool,
}

impl<'a> MemberReader<'a> {
    /// Also chooses which columns of `header` are used.
    pub fn new(
        context: &'a ProfileContext,
        header: &mut Header,
        observer: &mut impl Observer,
    ) -> Result<Self, FileError> {
        let schema = &context.schema.content;
        for warning in header.choose_columns(&Columns::of_members().with_fields(schema))? {
            observer.warn(&warning);
        }
        Ok(Self {
            schema,
            date_order: header.mapping.date_order,
            places: Places::new(&context.regions),
            mirrored: Vec::new(),
            gender_codes: [false; 3],
            null_warning: None,
            is_export: crate::export::holds_balances(&header.names),
        })
    }

    fn member(&mut self, filled: &Filled) -> Result<Incoming, Message> {
        let id = filled
            .get(MEMBER_ID)
            .ok_or_else(|| cells::in_column(MEMBER_ID, jishi_kernel::errors::required().message))?;
        let id = rows::read_id(MEMBER_ID, id)?;
        let mut values = Map::from_iter(self.mirrored.iter().map(|column| (column.clone(), Value::Null)));
        let mut faults = Vec::new();
        for (&column, &cell) in filled {
            self.null_warning = self.null_warning.take().or_else(|| cells::null_warning(cell));
            match self.value(column, cell, filled.get("province").copied()) {
                Ok(Some(Value::Array(_))) if cells::is_nearly_json(cell) => {
                    faults.push((column, errors::not_a_list(cell)));
                }
                Ok(Some(value)) => drop(values.insert(column.to_owned(), value)),
                Ok(None) => {}
                Err(fault) => faults.push((column, fault)),
            }
        }
        if !faults.is_empty() {
            return Err(cells::in_columns(faults));
        }

        values.remove(MEMBER_ID);
        let points = values.remove(POINTS_COLUMN).map(|points| points.as_i64().unwrap_or(0));
        let mut take =
            |fields: &[&str]| Value::from_iter(fields.iter().filter_map(|name| values.remove_entry(*name)));
        let mut profile = take(&ProfilePatch::FIELDS);
        let details = take(&DetailsPatch::FIELDS);
        if !values.is_empty() {
            profile["extra"] = values.into();
        }
        let unreadable = |error: serde_json::Error| errors::unreadable(error.to_string());
        let profile = serde_json::from_value(profile).map_err(unreadable)?;
        let details = serde_json::from_value(details).map_err(unreadable)?;
        Ok(Incoming { id, profile, details, points, are_points_a_balance: self.is_export })
    }

    fn value(&mut self, column: &str, cell: &str, province: Option<&str>) -> Result<Option<Value>, Message> {
        let code = |cell: &str| {
            Some(cells::whole_number(&cells::number(cell)).to_owned()).filter(|code| cells::is_digits(code))
        };
        let province_code = |cell| code(cell).map_or_else(|| self.places.province(cell), Ok);
        let field = self.schema.field(column);
        let kind = if column == "birthday" { Some(FieldType::Date) } else { field.map(|field| field.kind) };
        Ok(Some(match (column, kind) {
            // MySQL's way to have no date.
            (_, Some(FieldType::Date)) if cell.starts_with("0000-00-00") => return Ok(None),
            (_, Some(FieldType::Date)) => dates::read(cell, self.date_order)?.into(),
            (_, Some(FieldType::Choice)) => field.map_or(cell, |field| choices::read(field, cell)).into(),
            (_, Some(FieldType::Number)) => FieldType::Number.convert(cells::number(cell).into()),
            (_, Some(FieldType::Boolean)) => FieldType::Boolean.convert(cells::whole_number(cell).into()),
            (_, Some(kind)) => kind.convert(cell.into()),
            (POINTS_COLUMN, _) => {
                let points = cells::amount(cell).filter(|points| (0..=MAX_POINTS).contains(points));
                points.ok_or_else(|| errors::not_points(cell, MAX_POINTS))?.into()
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
            ("country", _) if matches!(cell, "中国" | "中华人民共和国" | "China") => "CN".into(),
            ("country", _) => cell.to_ascii_uppercase().into(),
            ("phone", _) => cells::whole_number(&cells::number(cell)).into(),
            _ => cell.into(),
        }))
    }

    /// For what only all rows together show.
    pub fn conclude(&self, observer: &mut impl Observer) {
        if let Some(warning) = &self.null_warning {
            observer.warn(warning);
        }
        if self.gender_codes == [true, true, false] {
            observer.warn(&errors::gender_without_two());
        }
    }
}

impl RecordReader for MemberReader<'_> {
    type Record = Incoming;
    type Identity = MemberId;

    fn identify(&self, filled: &Filled) -> Option<MemberId> {
        rows::read_id(MEMBER_ID, filled.get(MEMBER_ID)?).ok()
    }

    fn repeated(id: &MemberId, first_line: u64) -> Message {
        errors::repeated_member(*id, first_line)
    }

    fn read(&mut self, filled: &Filled) -> Result<Incoming, Message> {
        self.member(filled)
    }
}
