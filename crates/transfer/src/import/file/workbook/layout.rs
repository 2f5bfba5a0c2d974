//! What calamine's reader of cells does not tell about a sheet, from one scan of its tags.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use calamine::XlsxError;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::formulas::TotalsFinder;
use super::position::{Position, area, position};
use crate::errors;
use crate::import::FileError;

/// calamine holds a workbook's texts and styles in memory.
const MAX_HELD_BYTES: u64 = 512 << 20;
const MAX_PART_BYTES: u64 = 4 << 30;

#[derive(Default)]
pub struct Layout {
    /// The last cell of each merged area, by its first.
    pub merged: HashMap<Position, Position>,
    pub unsaved_formulas: HashSet<Position>,
    /// Those with a formula over its own column.
    pub total_lines: HashSet<u64>,
    pub hidden_lines: HashSet<u64>,
    pub has_drawings: bool,
}

/// The archive that a workbook is.
pub struct Package {
    zip: ZipArchive<BufReader<File>>,
    /// By a part's name in lower case, since programs disagree on case and slashes.
    indexes: HashMap<String, usize>,
}

impl Package {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let mut zip = ZipArchive::new(BufReader::new(File::open(path)?)).map_err(XlsxError::Zip)?;
        let mut indexes = HashMap::new();
        for index in 0..zip.len() {
            let part = zip.by_index_raw(index).map_err(XlsxError::Zip)?;
            let name = String::from_utf8_lossy(part.name_raw()).replace('\\', "/").to_lowercase();
            let max_bytes = if name.contains("worksheets/") { MAX_PART_BYTES } else { MAX_HELD_BYTES };
            if part.size() > max_bytes {
                return Err(FileError::TooLarge { max_mb: max_bytes >> 20 });
            }
            indexes.insert(name, index);
        }
        let has = |name: &str| indexes.contains_key(name);
        let other = match () {
            () if has("xl/workbook.xml") => return Ok(Self { zip, indexes }),
            () if has("content.xml") => errors::open_document(),
            () if has("xl/workbook.bin") => errors::binary_workbook(),
            () if has("word/document.xml") => errors::word_document(),
            () if has("index/document.iwa") => errors::numbers_document(),
            () => errors::other_zip(),
        };
        Err(FileError::OtherFormat(other))
    }

    fn scan(&mut self, part: &str, mut take: impl FnMut(&Event)) -> Result<(), XlsxError> {
        let index = self.indexes.get(&part.to_lowercase());
        let index = *index.ok_or_else(|| XlsxError::FileNotFound(part.into()))?;
        let content = self.zip.by_index(index)?.take(MAX_PART_BYTES);
        let mut xml = quick_xml::Reader::from_reader(BufReader::new(content));
        xml.config_mut().expand_empty_elements = true;
        xml.config_mut().check_end_names = false;
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            match xml.read_event_into(&mut buffer)? {
                Event::Eof => return Ok(()),
                event => take(&event),
            }
        }
    }

    pub fn layout(&mut self, sheet: &str) -> Result<Layout, XlsxError> {
        let mut scan = SheetScan { totals: TotalsFinder::new(sheet), ..SheetScan::default() };
        let mut relationship = None;
        self.scan("xl/workbook.xml", |event| {
            let Event::Start(tag) = event else { return };
            match tag.local_name().as_ref() {
                "sheet" if attribute(tag, "name").as_deref() == Some(sheet) => {
                    relationship = attribute(tag, "id")
                }
                "calcPr" => scan.awaits_calculation = is_set(tag, "fullCalcOnLoad"),
                _ => {}
            }
        })?;
        let mut target = None;
        self.scan("xl/_rels/workbook.xml.rels", |event| {
            if let Event::Start(tag) = event
                && relationship.is_some()
                && attribute(tag, "Id") == relationship
            {
                target = attribute(tag, "Target");
            }
        })?;
        let target = target.ok_or_else(|| XlsxError::WorksheetNotFound(sheet.into()))?;
        let part = format!("xl/{}", target.trim_start_matches('/').trim_start_matches("xl/"));
        self.scan(&part, |event| scan.take(event))?;
        Ok(Layout { total_lines: scan.totals.finish(), ..scan.layout })
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = tag.attributes();
    let found =
        attributes.with_checks(false).flatten().find(|found| found.key.local_name().as_ref() == name)?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn is_set(tag: &BytesStart, name: &str) -> bool {
    matches!(attribute(tag, name).as_deref(), Some("1" | "true"))
}

#[derive(Default)]
struct SheetScan {
    layout: Layout,
    totals: TotalsFinder,
    /// A program that cannot calculate sets this, and saves 0 or nothing as each formula's result.
    awaits_calculation: bool,
    /// Of the cell that is being read, or else of the next.
    position: Position,
    /// Only of a cell that has one.
    formula: Option<String>,
    result: Option<String>,
    /// Whether the cell's result is declared as text, which may be empty.
    is_text: bool,
    is_in_formula: bool,
    is_filled_down: bool,
}

impl SheetScan {
    fn take(&mut self, event: &Event) {
        match event {
            Event::Start(tag) => self.open(tag),
            Event::Text(text) => {
                let part = if self.is_in_formula { &mut self.formula } else { &mut self.result };
                if let Some(part) = part {
                    part.push_str(text.xml10_content().trim());
                }
            }
            // Such as `&amp;`. Only quotes matter here; any other is an operator or is inside a text.
            Event::GeneralRef(entity) if self.is_in_formula => {
                self.formula.get_or_insert_default().push(if &**entity == "quot" { '"' } else { ' ' });
            }
            Event::End(tag) => match tag.local_name().as_ref() {
                "f" => self.is_in_formula = false,
                "c" => self.close_cell(),
                "row" => self.position = (self.position.0.saturating_add(1), 0),
                _ => {}
            },
            _ => {}
        }
    }

    fn open(&mut self, tag: &BytesStart) {
        match tag.local_name().as_ref() {
            "row" => {
                let number = attribute(tag, "r").and_then(|line| line.parse::<u32>().ok()?.checked_sub(1));
                self.position.0 = number.unwrap_or(self.position.0);
                if is_set(tag, "hidden") {
                    self.layout.hidden_lines.insert(u64::from(self.position.0) + 1);
                }
            }
            "c" => {
                self.position = attribute(tag, "r").as_deref().and_then(position).unwrap_or(self.position);
                self.is_text = matches!(attribute(tag, "t").as_deref(), Some("str" | "inlineStr"));
                self.formula = None;
                self.result = None;
            }
            "f" => {
                let sharing = attribute(tag, "ref").as_deref().and_then(area);
                self.is_filled_down = sharing.is_some_and(|(first, last)| last.0 > first.0);
                self.is_in_formula = true;
                self.formula = Some(String::new());
            }
            "v" | "is" if self.formula.is_some() => self.result = Some(String::new()),
            "mergeCell" => self.layout.merged.extend(attribute(tag, "ref").as_deref().and_then(area)),
            "drawing" => self.layout.has_drawings = true,
            _ => {}
        }
    }

    fn close_cell(&mut self) {
        let (number, column) = self.position;
        self.position.1 = column.saturating_add(1);
        let Some(formula) = self.formula.take() else { return };
        let is_unsaved = match self.result.take().as_deref() {
            None => true,
            Some("") => !self.is_text,
            Some("0") => self.awaits_calculation && !self.is_text,
            Some(_) => false,
        };
        if is_unsaved {
            self.layout.unsaved_formulas.insert((number, column));
        }
        self.totals.add(&formula, (number, column), self.is_filled_down);
    }
}
