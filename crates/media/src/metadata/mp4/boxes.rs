//! The boxes that MP4 and QuickTime files are made of (ISO/IEC 14496-12).

use std::ops::Range;

use crate::metadata::parsing::big_endian;

pub type Kind = [u8; 4];

#[derive(Clone)]
pub struct Mp4Box {
    pub kind: Kind,
    /// Where its header starts.
    pub start: usize,
    pub content: Range<usize>,
}

impl Mp4Box {
    /// The whole file, as the parent of its top boxes.
    pub fn root(file: &[u8]) -> Self {
        Self { kind: *b"root", start: 0, content: 0..file.len() }
    }

    /// The box at the start of `space`. One that is too long, as in a file that was cut short, ends with `space`.
    pub fn first_in(file: &[u8], space: Range<usize>) -> Option<Self> {
        let bytes = file.get(space.clone())?;
        let kind = bytes.get(4..8)?.try_into().ok()?;
        let (header_bytes, size) = match big_endian(&bytes[..4]) {
            0 => (8, u64::MAX),
            1 => (16, big_endian(bytes.get(8..16)?)),
            size => (8, size),
        };
        let size = size.min(bytes.len() as u64) as usize;
        let content = space.start + header_bytes..space.start + size;
        (size >= header_bytes).then_some(Self { kind, start: space.start, content })
    }

    pub fn children<'a>(&self, file: &'a [u8]) -> impl Iterator<Item = Self> + use<'a> {
        let end = self.content.end;
        let first = Self::first_in(file, self.content.clone());
        std::iter::successors(first, move |previous| Self::first_in(file, previous.content.end..end))
    }

    pub fn all<'a>(&self, file: &'a [u8], kind: &'a Kind) -> impl Iterator<Item = Self> + use<'a> {
        self.children(file).filter(move |child| child.kind == *kind)
    }

    /// Goes down through the first child of each kind.
    pub fn find(&self, file: &[u8], path: &[&Kind]) -> Option<Self> {
        path.iter().try_fold(self.clone(), |parent, kind| parent.all(file, kind).next())
    }

    pub fn fields<'a>(&self, file: &'a [u8]) -> Fields<'a> {
        Fields(&file[self.content.clone()])
    }
}

/// Reads the content of a box from its start.
pub struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    pub fn take(&mut self, bytes: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(bytes).ok()?)
    }

    pub fn number(&mut self, bytes: u64) -> Option<u64> {
        self.take(bytes).map(big_endian)
    }

    /// The entries that follow their count.
    pub fn table(&mut self, entry_bytes: u64) -> Option<std::slice::ChunksExact<'a, u8>> {
        let count = self.number(4)?;
        Some(self.take(count * entry_bytes)?.chunks_exact(entry_bytes as usize))
    }
}
