//! What only a whole file shows about a row: that its cells have shifted, or that it is not a record.

use std::collections::BTreeMap;

use jishi_kernel::{Language, Message};

use super::doubts::DoubtfulRows;
use super::format::Format;
use super::{FileError, notes, totals};
use crate::errors;
use crate::import::column::SHOP_ID;
use crate::import::columns::Columns;
use crate::import::stored::Stored;
use crate::import::table::{Fault, Header, Row};
use crate::import::{cells, refusals_format};

const EXCEL_DIGITS: usize = 15;
/// A generated id is often a multiple of 1,024, so each of its last digits is zero once in five times.
/// One column in 15,000 would then have so many by chance.
const ROUNDED_ZEROS: usize = 6;
const SUSPICIOUS_ZEROS: usize = 3;
/// Rows that end in a separator are usual in the file if they outnumber the others so many times.
const USUAL_WIDTH_RATIO: u64 = 4;

pub struct Survey {
    format: Format,
    names: Vec<String>,
    named_width: usize,
    key_places: Vec<usize>,
    /// Of the columns that are used, except the keys.
    other_places: Vec<usize>,
    /// The place of the name of a shop that has no id.
    name_place: Option<usize>,
    pub row_count: u64,
    /// How many rows have each number of cells.
    widths: BTreeMap<usize, u64>,
    /// By place, the zeros after the fifteenth digit of its numbers. `None` once another digit has stood there.
    late_zeros: BTreeMap<usize, Option<usize>>,
    /// The rows with more than one cell filled.
    full_count: u64,
    last_full_line: u64,
    /// The line after the row before.
    next_line: Option<u64>,
    gap_count: u64,
    /// The first line below a blank one that is below the last full row.
    footer_line: Option<u64>,
    /// Those that repeat the header, perhaps in another language.
    header_lines: Vec<u64>,
    doubts: DoubtfulRows,
}

impl Survey {
    pub fn new(format: Format, header: &Header, known: &Columns) -> Self {
        let place_of = |key: &&str| header.columns.iter().position(|column| column == key);
        let is_other = |place: &usize| {
            let column = header.columns[*place].as_str();
            known.get(column).is_some() && !known.keys.contains(&column)
        };
        Self {
            format,
            names: header.names.clone(),
            named_width: header.named_width(),
            key_places: known.keys.iter().filter_map(place_of).collect(),
            other_places: (0..header.columns.len()).filter(is_other).collect(),
            name_place: place_of(&"name").filter(|_| known.keys.contains(&SHOP_ID)),
            row_count: 0,
            widths: BTreeMap::new(),
            late_zeros: BTreeMap::new(),
            full_count: 0,
            last_full_line: 0,
            next_line: None,
            gap_count: 0,
            footer_line: None,
            header_lines: Vec::new(),
            doubts: DoubtfulRows::default(),
        }
    }

    /// Takes each row of the first reading.
    pub fn add(&mut self, row: &Row, header: &Header, known: &Columns) -> Result<(), FileError> {
        self.row_count += 1;
        if self.format == Format::JsonLines {
            return Ok(());
        }
        *self.widths.entry(row.cells.len()).or_default() += 1;
        self.note_header(row, header, known)?;
        self.note_position(row);
        if self.format == Format::Delimited {
            for (place, late) in late_digits(row) {
                let zeros = self.late_zeros.entry(place).or_insert(Some(0));
                *zeros =
                    zeros.filter(|_| late.bytes().all(|digit| digit == b'0')).map(|sum| sum + late.len());
            }
        }
        self.note_doubts(row);
        Ok(())
    }

    fn note_doubts(&mut self, row: &Row) {
        let Some(name) = self.name_place.and_then(|place| row.cells.get(place)) else { return };
        let is_cut_short = self.format == Format::Delimited && row.cells.len() < self.names.len();
        if name.is_empty() || is_cut_short || row.fault.is_some() {
            return;
        }
        let id = Some(self.key_of(row)).filter(|key| *key != name);
        let others = Vec::from_iter(self.others_of(row).chain(id));
        let mut doubts = std::mem::take(&mut self.doubts);
        doubts.add(row.line, name, &others, || self.what_else(row).is_none());
        self.doubts = doubts;
    }

    /// As where two files were joined, or each printed page has its own.
    fn note_header(&mut self, row: &Row, header: &Header, known: &Columns) -> Result<(), FileError> {
        let key = self.key_of(row);
        let has_key_name = |cell: &str| self.key_places.iter().any(|place| self.names[*place] == cell);
        if !row.cells.iter().any(has_key_name) && (cells::is_digits(key) || !known.is_key_name(key)) {
            return Ok(());
        }
        let names: Vec<_> = row.cells.iter().map(String::from).collect();
        let columns = known.resolve(&names, &header.mapping);
        let is_a_name = |place: &usize| {
            let name = &names[*place];
            !name.is_empty() && (known.get(&columns[*place]).is_some() || self.names.contains(name))
        };
        let named: Vec<_> = (0..names.len()).filter(is_a_name).collect();
        if named.len() < 2 && !known.is_key_name(key) {
            return Ok(());
        }
        if named.iter().any(|place| header.columns.get(*place) != Some(&columns[*place])) {
            return Err(FileError::Header(errors::second_header(row.line)));
        }
        self.header_lines.push(row.line);
        Ok(())
    }

    fn note_position(&mut self, row: &Row) {
        let is_below_gap = self.next_line.is_some_and(|next| row.line > next);
        self.gap_count += u64::from(is_below_gap);
        let breaks =
            if self.format == Format::Delimited { row.cells.as_slice().matches('\n').count() } else { 0 };
        self.next_line = Some(row.line + 1 + breaks as u64);
        if row.filled_count() > 1 {
            self.full_count += 1;
            self.last_full_line = row.line;
            self.footer_line = None;
        } else if is_below_gap {
            self.footer_line.get_or_insert(row.line);
        }
    }

    pub fn warnings(&self) -> Vec<Message> {
        let mut warnings = self.doubts.warnings(|line| self.is_in_footer(line));
        for (place, zeros) in &self.late_zeros {
            if zeros.is_some_and(|zeros| (SUSPICIOUS_ZEROS..ROUNDED_ZEROS).contains(&zeros)) {
                warnings.push(errors::column_may_be_rounded(place + 1));
            }
        }
        warnings
    }

    /// Takes each row of the second reading, and marks what is wrong with it.
    pub fn judge(&self, mut row: Row) -> Row {
        if self.format == Format::JsonLines {
            return row;
        }
        if let Some(what) = self.what_else(&row) {
            row.fault = Some(Fault::not_a_record(what));
        } else if row.fault.is_none() {
            row.fault = self.fit_to_header(&mut row).err().map(Fault::malformed);
        }
        let is_truncated = |place: &usize| {
            self.late_zeros.get(place).copied().flatten().is_some_and(|zeros| zeros >= ROUNDED_ZEROS)
        };
        let truncated: Vec<_> = late_digits(&row).map(|(place, _)| place).filter(is_truncated).collect();
        row.stored.extend(truncated.into_iter().map(|place| (place, Stored::Truncated)));
        row
    }

    fn key_of<'a>(&self, row: &'a Row) -> &'a str {
        let mut keys = self.key_places.iter().filter_map(|place| row.cells.get(*place));
        keys.find(|key| !key.is_empty()).unwrap_or_default()
    }

    /// The filled cells of the used columns, except the keys.
    fn others_of<'a>(&self, row: &'a Row) -> impl Iterator<Item = &'a str> {
        self.other_places.iter().filter_map(|place| row.cells.get(*place)).filter(|cell| !cell.is_empty())
    }

    /// In a file with blank lines all through, one more means nothing.
    fn is_in_footer(&self, line: u64) -> bool {
        let are_gaps_rare = self.gap_count == 1 || self.gap_count * 2 < self.row_count;
        self.full_count > 0 && are_gaps_rare && self.footer_line.is_some_and(|footer| line >= footer)
    }

    /// What a row is, if it is not a record.
    fn what_else(&self, row: &Row) -> Option<Message> {
        // These rows have been judged. Someone who knows better clears the cause.
        if refusals_format::wrote(&self.names) {
            let cause = row.cells.get(1)?;
            let not_a_record = errors::not_a_record(errors::as_written(""));
            let what = |language| cause.strip_prefix(not_a_record.text(language));
            return what(Language::English).or(what(Language::Chinese)).map(errors::as_written);
        }
        let filled: Vec<_> = row.cells.iter().filter(|cell| !cell.is_empty()).collect();
        let key = self.key_of(row);
        // A label may stand in a column that is not used, such as 序号, or that column may hold the next number.
        let has_name = key.contains(char::is_alphabetic);
        let used: Vec<_> = std::iter::once(key).chain(self.others_of(row)).collect();
        let both = [&filled, &used];
        let views = if has_name && used != filled { &both[..] } else { &both[..1] };
        let is_last = row.line >= self.last_full_line;
        // Where a name is all that a row can have, a lone cell is no sign of a note.
        let has_only_names = self.name_place.is_some() && self.other_places.is_empty();
        let is_lone_sentence = matches!(filled[..], [only] if !has_only_names && notes::may_be_note(only));
        let what = if self.header_lines.binary_search(&row.line).is_ok() {
            errors::header_again()
        } else if views.iter().any(|view| totals::is_totals(view, key, is_last)) {
            errors::totals()
        } else if is_lone_sentence || views.iter().any(|view| notes::is_note(view, key)) {
            errors::note()
        } else if self.is_in_footer(row.line) {
            errors::lone_cell()
        } else {
            return None;
        };
        let telling = filled.iter().find(|cell| !cells::is_digits(cell)).or(filled.first())?;
        Some(errors::quoting(what, jishi_kernel::text::truncate(telling, 40)))
    }

    /// Drops the empty cells that the file adds to every row, or that a sheet does not store.
    fn fit_to_header(&self, row: &mut Row) -> Result<(), Message> {
        let width = row.cells.len();
        let header_width = self.names.len();
        let last_filled = (0..width).rfind(|place| !row.cells[*place].is_empty());
        let has_unnamed_value = last_filled.is_some_and(|last| last >= self.named_width);
        let fits = width == header_width
            || self.format == Format::Workbook
            || (width > header_width && self.is_usual_width(width) && !has_split_number(row));
        if fits && !has_unnamed_value {
            row.cells.truncate(header_width);
            while row.cells.len() < header_width {
                row.cells.push_field("");
            }
            return Ok(());
        }
        let (found, expected) = match last_filled {
            Some(last) if has_unnamed_value => (last + 1, self.named_width),
            _ => (width, header_width),
        };
        Err(match self.format {
            Format::Workbook => errors::shifted_cells(found, expected),
            _ => errors::wrong_cell_count(found, expected),
        })
    }

    /// Whether the file's rows as a rule have so many cells, and none of the usual rows has fewer.
    fn is_usual_width(&self, width: usize) -> bool {
        let count = self.widths.get(&width).copied().unwrap_or(0);
        let narrower: u64 = self.widths.range(self.names.len()..width).map(|(_, count)| count).sum();
        count > 1 && count > narrower * USUAL_WIDTH_RATIO && !refusals_format::wrote(&self.names)
    }
}

/// By place, the digits after the fifteenth of each long number.
fn late_digits(row: &Row) -> impl Iterator<Item = (usize, &str)> {
    let long =
        row.cells.iter().enumerate().filter(|(_, cell)| cell.len() > EXCEL_DIGITS && cells::is_digits(cell));
    long.map(|(place, cell)| (place, &cell[EXCEL_DIGITS..]))
}

/// As `14,600` becomes without quotes.
fn has_split_number(row: &Row) -> bool {
    row.cells.iter().zip(row.cells.iter().skip(1)).any(|(thousands, rest)| {
        let units = rest.split('.').next().unwrap_or_default();
        thousands.len() <= 3 && cells::is_digits(thousands) && units.len() == 3 && cells::is_digits(units)
    })
}
