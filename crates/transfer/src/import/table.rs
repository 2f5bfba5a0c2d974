//! Rows of text under a header, wherever they come from.

use std::collections::BTreeMap;

use csv::StringRecord;
use jishi_kernel::message::StoredMessage;
use jishi_kernel::{Message, text};
use serde::{Deserialize, Serialize};

use super::column::Kind;
use super::columns::Columns;
use super::file_error::FileError;
use super::mapping::Mapping;
use super::stored::Stored;
use super::{cells, refusals_format};
use crate::{errors, export};

/// A sheet has no more.
pub const MAX_COLUMNS: usize = 16_384;

/// A row's cells by column. An empty one is left out: it says nothing, so an update keeps what is stored.
pub type Filled<'a> = BTreeMap<&'a str, &'a str>;
pub type Rows = Box<dyn Iterator<Item = Result<Row, FileError>> + Send>;

#[derive(Clone, Default)]
pub struct Row {
    /// Where it starts, counted from 1 as an editor does. In a live table, its id.
    pub line: u64,
    /// As the source shows them.
    pub(super) cells: StringRecord,
    /// By place, for the cells that hold more than they show.
    pub(super) stored: BTreeMap<usize, Stored>,
    pub(super) fault: Option<Fault>,
}

/// Why none of a row's cells can be used.
#[derive(Clone, Serialize, Deserialize)]
pub enum Fault {
    Malformed(StoredMessage),
    NotARecord(StoredMessage),
}

impl Fault {
    pub(super) fn malformed(cause: Message) -> Self {
        Self::Malformed(StoredMessage::new(&cause, usize::MAX))
    }

    /// With what the row is instead.
    pub(super) fn not_a_record(what: Message) -> Self {
        Self::NotARecord(StoredMessage::new(&errors::not_a_record(what), usize::MAX))
    }
}

impl Row {
    pub(super) fn new(line: u64, cells: StringRecord) -> Self {
        Self { line, cells, ..Self::default() }
    }

    pub(super) fn filled_count(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

pub struct Table {
    pub header: Header,
    pub row_count: u64,
    /// What is read, or not read, in a way that may come as a surprise.
    pub warnings: Vec<Message>,
    pub(super) rows: Rows,
}

#[derive(Clone)]
pub struct Header {
    /// As the source has them.
    pub names: Vec<String>,
    /// As Jishi knows them. Empty for one that is to be passed over without a word.
    pub(super) columns: Vec<String>,
    /// Of the columns that are used, once they are chosen.
    kinds: BTreeMap<String, Kind>,
    pub(super) mapping: Mapping,
}

impl Header {
    pub(super) fn new(names: Vec<String>, known: &Columns, mapping: &Mapping) -> Self {
        let columns = known.resolve(&names, mapping);
        Self { names, columns, kinds: BTreeMap::new(), mapping: mapping.clone() }
    }

    pub(super) fn has(&self, column: &str) -> bool {
        self.columns.iter().any(|known| known == column)
    }

    /// Without the empty cells at its end.
    pub(super) fn named_width(&self) -> usize {
        self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)
    }

    /// Decides which columns are used. Returns warnings about the others, and refuses a used one that occurs twice.
    pub(super) fn choose_columns(&mut self, known: &Columns) -> Result<Vec<Message>, FileError> {
        let mut warnings = self.check_mapping(known)?;
        let resolved = known.resolve(&self.names, &self.mapping);
        for (place, column) in resolved.into_iter().enumerate().take(self.named_width()) {
            let name = &self.names[place];
            let is_ignored = self.columns[place].is_empty() && !name.is_empty();
            self.columns[place].clear();
            if is_ignored {
                continue;
            }
            let Some(kind) = known.get(&column).map(|column| column.kind) else {
                warnings.push(errors::column_not_used(place + 1, name));
                continue;
            };
            if let Some(first) = self.columns[..place].iter().position(|earlier| *earlier == column) {
                let first = &self.names[first];
                return Err(FileError::Header(errors::repeated_column(&column, first, name)));
            }
            // Numbers that a mapping turns into text are no mistake.
            let is_coded = kind == Kind::Text && self.mapping.values.contains_key(&column);
            self.kinds.insert(column.clone(), if is_coded { Kind::Choice } else { kind });
            self.columns[place] = column;
        }
        Ok(warnings)
    }

    fn check_mapping(&self, known: &Columns) -> Result<Vec<Message>, FileError> {
        let mut named = self.mapping.columns.values().chain(self.mapping.values.keys());
        if let Some(name) = named.find(|name| known.get(name).is_none()) {
            return Err(FileError::Header(errors::unknown_mapped_field(name, known.record)));
        }
        let mut warnings = Vec::new();
        for (theirs, ours) in &self.mapping.columns {
            if !self.names.iter().any(|name| self.mapping.column(name) == Some(ours.as_str())) {
                warnings.push(errors::mapped_column_missing(theirs));
            }
        }
        Ok(warnings)
    }

    fn kind_at(&self, place: usize) -> Option<Kind> {
        self.kinds.get(self.columns.get(place)?).copied()
    }

    /// The cells as their columns take them, and as they were before an export or a file of refusals guarded them.
    pub(super) fn plain<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = &'a str> {
        let is_refusals = refusals_format::wrote(&self.names);
        let is_export = export::wrote_members(&self.names);
        let was_guarded = move |rest: &&str| is_refusals || (is_export && export::is_formula(rest));
        row.cells.iter().enumerate().map(move |(place, cell)| {
            let value = row.stored.get(&place).and_then(|stored| stored.value(self.kind_at(place)?));
            value.or(cell.strip_prefix(refusals_format::GUARD).filter(was_guarded)).unwrap_or(cell)
        })
    }

    /// The cells that are not empty, by column, whether or not they can be used.
    pub(super) fn by_column<'a>(&'a self, row: &'a Row) -> Filled<'a> {
        // Pasting from a web page or an address accounts brings marks that no one can see in a spreadsheet.
        let is_unseen =
            |c: char| c.is_whitespace() || text::is_direction_mark(c) || matches!(c, '\u{200B}' | '\u{FEFF}');
        let cells = self.columns.iter().zip(self.plain(row)).filter(|(column, _)| !column.is_empty());
        cells
            .map(|(column, cell)| (column.as_str(), cell.trim_matches(is_unseen)))
            .filter(|(_, cell)| !cell.is_empty())
            .map(|(column, cell)| (column, self.mapping.value(column, cell)))
            .filter(|(_, cell)| !cell.is_empty())
            .collect()
    }

    /// Why a row cannot be read, whatever it stands for.
    pub(super) fn check(&self, row: &Row, filled: &Filled) -> Result<(), Message> {
        if let Some(Fault::Malformed(cause) | Fault::NotARecord(cause)) = &row.fault {
            return Err(cause.clone().into());
        }
        let mut faults = BTreeMap::new();
        for (column, cell) in filled {
            faults.extend(cells::fault(cell).map(|fault| (*column, fault)));
        }
        for (place, stored) in &row.stored {
            let fault = self.kind_at(*place).and_then(|kind| stored.fault(kind, &row.cells[*place]));
            faults.extend(fault.map(|fault| (self.columns[*place].as_str(), fault)));
        }
        if faults.is_empty() {
            return Ok(());
        }
        Err(cells::in_columns(faults))
    }

    pub(super) fn filled<'a>(&'a self, row: &'a Row) -> Result<Filled<'a>, Message> {
        let filled = self.by_column(row);
        self.check(row, &filled).map(|()| filled)
    }
}
