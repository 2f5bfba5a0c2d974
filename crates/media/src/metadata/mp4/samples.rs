//! Where in the file the pictures and the sound are.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::boxes::{Fields, Mp4Box};
use super::track::{self, Content};
use crate::metadata::parsing::big_endian;

/// Hours of video have fewer.
const MAX_CHUNKS: usize = 1 << 20;

/// Samples of one track that lie side by side.
struct Chunk {
    start: u64,
    /// `None` for QuickTime's uncompressed sound, whose table gives every sample the size 1.
    length: Option<u64>,
    is_played: bool,
}

/// The ranges that video and sound tracks play, sorted and apart. `None` if a table cannot be read.
pub fn played_ranges(file: &[u8], movie: &Mp4Box) -> Option<Vec<Range<usize>>> {
    let mut chunks = Vec::new();
    let mut played_tracks = HashSet::new();
    for track in movie.all(file, b"trak") {
        let content = track::content(file, &track);
        let outcome = read_tables(file, &track, content, &mut chunks);
        if content != Content::Other {
            outcome?;
            played_tracks.insert(track::header(file, &track)?.id);
        }
    }
    let default_sizes = default_sample_sizes(file, movie)?;
    for fragment in Mp4Box::root(file).all(file, b"moof") {
        read_fragment(file, &fragment, &default_sizes, &played_tracks, &mut chunks)?;
    }
    Some(merge(chunks, file.len() as u64))
}

fn merge(mut chunks: Vec<Chunk>, file_bytes: u64) -> Vec<Range<usize>> {
    chunks.retain(|chunk| chunk.length != Some(0));
    chunks.sort_unstable_by_key(|chunk| chunk.start);
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (index, chunk) in chunks.iter().enumerate().filter(|(_, chunk)| chunk.is_played) {
        let end = match chunk.length {
            Some(length) => chunk.start.saturating_add(length),
            None => chunks.get(index + 1).map_or(file_bytes, |next| next.start),
        };
        let range = chunk.start.min(file_bytes) as usize..end.min(file_bytes) as usize;
        match ranges.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => ranges.push(range),
        }
    }
    ranges
}

fn add(chunks: &mut Vec<Chunk>, chunk: Chunk) -> Option<()> {
    (chunks.len() < MAX_CHUNKS).then(|| chunks.push(chunk))
}

fn read_tables(file: &[u8], track: &Mp4Box, content: Content, chunks: &mut Vec<Chunk>) -> Option<()> {
    let tables = track.find(file, &[b"mdia", b"minf", b"stbl"])?;
    let open = |kind| {
        let mut fields = tables.find(file, &[kind])?.fields(file);
        // The version and flags.
        fields.take(4).map(|_| fields)
    };
    let offsets = match open(b"co64") {
        Some(mut long_offsets) => long_offsets.table(8)?,
        None => open(b"stco")?.table(4)?,
    };
    let mut sizes = open(b"stsz")?;
    let common_size = sizes.number(4)?;
    let mut samples_left = sizes.number(4)?;
    // Each entry gives the count of samples in a chunk, from the chunk that it names onwards.
    let mut counts = open(b"stsc")?.table(12)?.peekable();
    let mut samples_per_chunk = 0;
    for (number, offset) in (1..).zip(offsets) {
        while let Some(entry) = counts.next_if(|entry| big_endian(&entry[..4]) <= number) {
            samples_per_chunk = big_endian(&entry[4..8]);
        }
        let samples = samples_per_chunk.min(samples_left);
        samples_left -= samples;
        let length = match common_size {
            0 => Some(sizes.take(4 * samples)?.chunks_exact(4).map(big_endian).sum()),
            1 if content == Content::Sound => None,
            size => Some(size * samples),
        };
        add(chunks, Chunk { start: big_endian(offset), length, is_played: content != Content::Other })?;
    }
    Some(())
}

/// By track, for the samples in fragments.
fn default_sample_sizes(file: &[u8], movie: &Mp4Box) -> Option<HashMap<u64, u64>> {
    let mut sizes = HashMap::new();
    for defaults in movie.all(file, b"mvex").flat_map(|extension| extension.all(file, b"trex")) {
        let fields = defaults.fields(file).take(20)?;
        sizes.insert(big_endian(&fields[4..8]), big_endian(&fields[16..]));
    }
    Some(sizes)
}

/// The flags of a `tfhd` box, each of which says that a field is there.
mod header_flag {
    pub const BASE_OFFSET: u64 = 0x01;
    pub const DESCRIPTION: u64 = 0x02;
    pub const DURATION: u64 = 0x08;
    pub const SIZE: u64 = 0x10;
    pub const BASE_IS_FRAGMENT: u64 = 0x02_0000;
}

/// Likewise of a `trun` box.
mod run_flag {
    pub const OFFSET: u64 = 0x01;
    pub const FIRST_FLAGS: u64 = 0x04;
    pub const DURATIONS: u64 = 0x100;
    pub const SIZES: u64 = 0x200;
    pub const ALL_OF_A_SAMPLE: u64 = 0xF00;
}

fn read_fragment(
    file: &[u8],
    fragment: &Mp4Box,
    default_sizes: &HashMap<u64, u64>,
    played_tracks: &HashSet<u64>,
    chunks: &mut Vec<Chunk>,
) -> Option<()> {
    // Where the next samples are, unless a field says otherwise.
    let mut next = fragment.start as u64;
    for part in fragment.all(file, b"traf") {
        let mut header = part.find(file, &[b"tfhd"])?.fields(file);
        let flags = header.number(4)?;
        let track_id = header.number(4)?;
        if flags & header_flag::BASE_OFFSET != 0 {
            next = header.number(8)?;
        } else if flags & header_flag::BASE_IS_FRAGMENT != 0 {
            next = fragment.start as u64;
        }
        header.take(field_bytes(flags & (header_flag::DESCRIPTION | header_flag::DURATION)))?;
        let default_size = match flags & header_flag::SIZE {
            0 => *default_sizes.get(&track_id)?,
            _ => header.number(4)?,
        };
        let base = next;
        for run in part.all(file, b"trun") {
            let mut run = run.fields(file);
            let flags = run.number(4)?;
            let samples = run.number(4)?;
            if flags & run_flag::OFFSET != 0 {
                next = base.checked_add_signed((run.number(4)? as i32).into())?;
            }
            let length = run_length(run, flags, samples, default_size)?;
            add(
                chunks,
                Chunk { start: next, length: Some(length), is_played: played_tracks.contains(&track_id) },
            )?;
            next = next.checked_add(length)?;
        }
    }
    Some(())
}

fn run_length(mut run: Fields, flags: u64, samples: u64, default_size: u64) -> Option<u64> {
    if flags & run_flag::SIZES == 0 {
        return Some(samples * default_size);
    }
    run.take(field_bytes(flags & run_flag::FIRST_FLAGS))?;
    let entry_bytes = field_bytes(flags & run_flag::ALL_OF_A_SAMPLE);
    let size_at = field_bytes(flags & run_flag::DURATIONS) as usize;
    let entries = run.take(samples * entry_bytes)?.chunks_exact(entry_bytes as usize);
    Some(entries.map(|entry| big_endian(&entry[size_at..size_at + 4])).sum())
}

/// Each of `flags` stands for a field of four bytes.
fn field_bytes(flags: u64) -> u64 {
    4 * u64::from(flags.count_ones())
}
