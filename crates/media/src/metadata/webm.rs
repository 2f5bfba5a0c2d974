//! WebM (RFC 8794 and RFC 9559): the elements that a player does not need become Void elements full of zeros,
//! and so do the blocks of tracks that are neither video nor sound.

use std::collections::HashSet;
use std::ops::Range;

use super::parsing::{Damaged, big_endian};
use crate::model::FileType;
use crate::video::Video;

const EBML: u64 = 0x1A45_DFA3;
const DOC_TYPE: u64 = 0x4282;
const VOID: u8 = 0xEC;
const SEGMENT: u64 = 0x1853_8067;
const SEEK_HEAD: u64 = 0x114D_9B74;
const SEEK: u64 = 0x4DBB;
const SEEK_ID: u64 = 0x53AB;
const INFO: u64 = 0x1549_A966;
const TIMESTAMP_SCALE: u64 = 0x2A_D7B1;
const DURATION: u64 = 0x4489;
const MUXING_APP: u64 = 0x4D80;
const WRITING_APP: u64 = 0x5741;
const TRACKS: u64 = 0x1654_AE6B;
const TRACK_ENTRY: u64 = 0xAE;
const TRACK_NUMBER: u64 = 0xD7;
const TRACK_TYPE: u64 = 0x83;
const TRACK_NAME: u64 = 0x536E;
const VIDEO: u64 = 0xE0;
const PIXEL_WIDTH: u64 = 0xB0;
const PIXEL_HEIGHT: u64 = 0xBA;
const CLUSTER: u64 = 0x1F43_B675;
const TIMESTAMP: u64 = 0xE7;
const SIMPLE_BLOCK: u64 = 0xA3;
const BLOCK_GROUP: u64 = 0xA0;
const BLOCK: u64 = 0xA1;
const CUES: u64 = 0x1C53_BB6B;
const CHECKSUM: u64 = 0xBF;

const VIDEO_TRACK: u64 = 1;
const SOUND_TRACK: u64 = 2;

struct Element {
    id: u64,
    /// Where its header starts.
    start: usize,
    /// Up to the end of its parent, if its size is too large or unknown, as in a live recording.
    content: Range<usize>,
}

/// The leading zeros of a number's first byte tell its length. Returns its bytes.
fn variable_number(bytes: &[u8]) -> Option<&[u8]> {
    let first = bytes.first().filter(|first| **first != 0)?;
    bytes.get(..first.leading_zeros() as usize + 1)
}

/// Without the bit that marks its length.
fn value_of(number: &[u8]) -> u64 {
    big_endian(number) & largest_value(number)
}

fn largest_value(number: &[u8]) -> u64 {
    (1 << (7 * number.len())) - 1
}

impl Element {
    fn first_in(file: &[u8], space: Range<usize>) -> Option<Self> {
        let bytes = file.get(space.clone())?;
        let id = variable_number(bytes).filter(|id| id.len() <= 4)?;
        let size = variable_number(&bytes[id.len()..])?;
        let content_start = space.start + id.len() + size.len();
        let room = (space.end - content_start) as u64;
        let is_size_unknown = value_of(size) == largest_value(size);
        let length = if is_size_unknown { room } else { value_of(size).min(room) };
        let content = content_start..content_start + length as usize;
        Some(Self { id: big_endian(id), start: space.start, content })
    }

    fn all_in(file: &[u8], space: Range<usize>) -> impl Iterator<Item = Self> {
        let end = space.end;
        let first = Self::first_in(file, space);
        std::iter::successors(first, move |previous| Self::first_in(file, previous.content.end..end))
    }

    fn child(&self, file: &[u8], id: u64) -> Option<Self> {
        Self::all_in(file, self.content.clone()).find(|child| child.id == id)
    }

    fn number(&self, file: &[u8], id: u64) -> Option<u64> {
        self.child(file, id).map(|child| big_endian(&file[child.content]))
    }

    /// The track that a block belongs to.
    fn track(&self, file: &[u8]) -> Option<u64> {
        variable_number(&file[self.content.clone()]).map(value_of)
    }
}

/// `None` unless the file is WebM and has a video track.
pub fn probe(file: &[u8]) -> Option<Video> {
    let mut top = Element::all_in(file, 0..file.len());
    let doc_type = top.next().filter(|header| header.id == EBML)?.child(file, DOC_TYPE)?;
    if !file[doc_type.content].starts_with(b"webm") {
        return None;
    }
    let tracks = top.find(|element| element.id == SEGMENT)?.child(file, TRACKS)?;
    let track = Element::all_in(file, tracks.content)
        .find(|track| track.number(file, TRACK_TYPE) == Some(VIDEO_TRACK))?;
    let side = |id| u32::try_from(track.child(file, VIDEO)?.number(file, id)?).ok();
    Some(Video::new(FileType::WebM, side(PIXEL_WIDTH).unwrap_or(0), side(PIXEL_HEIGHT).unwrap_or(0)))
}

/// Reads the elements as one sequence, since a segment or cluster of unknown size ends where the next begins.
pub fn strip(file: &mut [u8]) -> Result<(), Damaged> {
    let mut played_tracks = HashSet::new();
    let mut at = 0;
    while at < file.len() {
        let Some(element) = Element::first_in(file, at..file.len()) else {
            // Like a player, go on at the next cluster.
            let cluster_id = (CLUSTER as u32).to_be_bytes();
            let later = file[at + 1..].windows(4).position(|bytes| bytes == cluster_id);
            let end = later.map_or(file.len(), |distance| at + 1 + distance);
            file[at..end].fill(0);
            at = end;
            continue;
        };
        at = element.content.end;
        let is_played =
            |block: &Element| block.track(file).is_some_and(|track| played_tracks.contains(&track));
        let is_kept = match element.id {
            SEGMENT | SEEK_HEAD | INFO | TRACKS | CLUSTER => {
                at = element.content.start;
                true
            }
            EBML | TIMESTAMP_SCALE | DURATION | MUXING_APP | WRITING_APP | TIMESTAMP | CUES => true,
            SEEK => matches!(element.number(file, SEEK_ID), Some(SEEK_HEAD | INFO | TRACKS | CLUSTER | CUES)),
            SIMPLE_BLOCK => is_played(&element),
            BLOCK_GROUP => element.child(file, BLOCK).as_ref().is_some_and(is_played),
            TRACK_ENTRY if matches!(element.number(file, TRACK_TYPE), Some(VIDEO_TRACK | SOUND_TRACK)) => {
                played_tracks.extend(element.number(file, TRACK_NUMBER));
                strip_track(file, &element);
                true
            }
            _ => false,
        };
        if !is_kept {
            make_void(file, &element);
        }
    }
    if played_tracks.is_empty() { Err(Damaged) } else { Ok(()) }
}

fn strip_track(file: &mut [u8], track: &Element) {
    let mut at = track.content.start;
    while let Some(child) = Element::first_in(file, at..track.content.end) {
        at = child.content.end;
        if matches!(child.id, TRACK_NAME | CHECKSUM) || child.id == u64::from(VOID) {
            make_void(file, &child);
        }
    }
}

fn make_void(file: &mut [u8], unwanted: &Element) {
    let space = &mut file[unwanted.start..unwanted.content.end];
    let size_bytes = (space.len() - 1).min(8);
    let length = (space.len() - 1 - size_bytes) as u64;
    let size = (length | 1 << (7 * size_bytes)).to_be_bytes();
    space.fill(0);
    space[0] = VOID;
    space[1..=size_bytes].copy_from_slice(&size[8 - size_bytes..]);
}
