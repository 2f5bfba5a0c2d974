//! A sheet of an xlsx workbook as rows of text, as the sheet shows them.

mod cell;
mod formulas;
mod layout;
mod locale;
mod number_format;
mod position;
mod shown_number;
mod spool;

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::ops::ControlFlow;
use std::path::Path;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, open_workbook};
use jishi_kernel::Message;

use self::cell::Cell;
use self::layout::{Layout, Package};
use self::number_format::NumberFormat;
use self::spool::{Spool, SpoolWriter};
use crate::errors;
use crate::import::FileError;
use crate::import::stored::Stored;
use crate::import::table::{Fault, MAX_COLUMNS, Row};

/// Stands for a formula's missing result, so that the row is refused again if it is imported unmended.
const NO_RESULT: &str = "#N/A";

pub struct Workbook {
    book: Xlsx<BufReader<File>>,
    package: Package,
}

impl Workbook {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let package = Package::open(path)?;
        Ok(Self { book: open_workbook(path)?, package })
    }

    pub fn visible_sheets(&self) -> Vec<String> {
        let sheets = self.book.sheets_metadata().iter();
        sheets
            .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet)
            .map(|sheet| sheet.name.clone())
            .collect()
    }

    pub fn has_sheet(&self, name: &str) -> bool {
        self.book.sheets_metadata().iter().any(|sheet| sheet.name == name)
    }

    /// Enough to look for a header. The rest of the sheet is not parsed.
    pub fn first_rows(&mut self, sheet: &str, count: usize) -> Result<Vec<Row>, FileError> {
        let mut rows = Vec::new();
        self.each_row(sheet, &Layout::default(), |row| {
            rows.push(row);
            Ok(if rows.len() < count { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(rows)
    }

    /// The cells are parsed once, into a file that is quick to read again.
    pub fn read(&mut self, sheet: &str, warnings: &mut Vec<Message>) -> Result<Spool, FileError> {
        let layout = self.package.layout(sheet)?;
        let mut spool = SpoolWriter::create()?;
        let mut hidden_lines = Vec::new();
        self.each_row(sheet, &layout, |row| {
            hidden_lines.extend(layout.hidden_lines.get(&row.line).copied());
            spool.add(&row).map(ControlFlow::Continue)
        })?;
        if let Some(first) = hidden_lines.first() {
            warnings.push(errors::hidden_rows_read(hidden_lines.len(), *first));
        }
        if layout.has_drawings {
            warnings.push(errors::drawings_not_read());
        }
        spool.finish()
    }

    fn each_row(
        &mut self,
        sheet: &str,
        layout: &Layout,
        mut take: impl FnMut(Row) -> Result<ControlFlow<()>, FileError>,
    ) -> Result<(), FileError> {
        let is_1904 = self.book.has_1904_epoch();
        let mut reader = self.book.worksheet_cells_reader(sheet)?;
        let mut formats = HashMap::new();
        let mut builder = RowBuilder { layout, number: 0, cells: Vec::new(), carried: HashMap::new() };
        while let Some((cell, style)) = reader.next_cell_with_style_id()? {
            let (number, column) = cell.get_position();
            if number != builder.number
                && let Some(row) = builder.finish(number)
                && take(row)?.is_break()
            {
                return Ok(());
            }
            let format = formats.entry(style).or_insert_with(|| {
                let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
                NumberFormat::new(format, is_1904)
            });
            let cell = match layout.unsaved_formulas.contains(&(number, column)) {
                true => Cell { text: NO_RESULT.into(), stored: Some(Stored::UnsavedFormula) },
                false => show(cell.get_value(), format),
            };
            builder.add(column, cell);
        }
        builder.finish(0).map(take).transpose().map(drop)
    }
}

fn show(value: &DataRef, format: &NumberFormat) -> Cell {
    match value {
        DataRef::Empty => Cell::default(),
        DataRef::SharedString(text) => format.show_text(text.trim()),
        DataRef::String(text) => format.show_text(text.trim()),
        DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => Cell::plain(text.trim()),
        DataRef::Bool(is_true) => Cell::plain(if *is_true { "TRUE" } else { "FALSE" }),
        DataRef::Error(error) => Cell::plain(error),
        DataRef::Int(number) => format.show_number(*number as f64),
        DataRef::Float(number) => format.show_number(*number),
        DataRef::DateTime(time) => format.show_time(time.as_f64()),
    }
}

/// Gathers the cells of one row after another.
struct RowBuilder<'a> {
    layout: &'a Layout,
    /// Counted from 0.
    number: u32,
    cells: Vec<Cell>,
    /// Cells merged downwards hold their value only in the first. By column, the last row that shares it.
    carried: HashMap<usize, (u32, Cell)>,
}

impl RowBuilder<'_> {
    fn add(&mut self, column: u32, cell: Cell) {
        let place = column as usize;
        if cell.text.is_empty() || place >= MAX_COLUMNS {
            return;
        }
        if let Some(&(last_row, _)) = self.layout.merged.get(&(self.number, column)) {
            self.carried.insert(place, (last_row, cell.clone()));
        }
        put(&mut self.cells, place, cell);
    }

    /// `None` for a blank row.
    fn finish(&mut self, next_number: u32) -> Option<Row> {
        let number = std::mem::replace(&mut self.number, next_number);
        let mut cells = std::mem::take(&mut self.cells);
        let last_column = cells.len().checked_sub(1)? as u32;
        self.carried.retain(|_, (last_row, _)| *last_row >= number);
        for (place, (_, cell)) in &self.carried {
            put(&mut cells, *place, cell.clone());
        }
        let mut row = Row::new(u64::from(number) + 1, cells.iter().map(|cell| &cell.text).collect());
        row.stored =
            cells.into_iter().enumerate().filter_map(|(place, cell)| Some((place, cell.stored?))).collect();
        let is_merged_across =
            self.layout.merged.get(&(number, last_column)).is_some_and(|end| end.1 > last_column);
        if self.layout.total_lines.contains(&row.line) {
            row.fault = Some(Fault::not_a_record(errors::totals_formula()));
        } else if is_merged_across && row.filled_count() == 1 {
            row.fault = Some(Fault::not_a_record(errors::merged_note()));
        }
        Some(row)
    }
}

fn put(cells: &mut Vec<Cell>, place: usize, cell: Cell) {
    cells.resize(cells.len().max(place + 1), Cell::default());
    cells[place] = cell;
}
