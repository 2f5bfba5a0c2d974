//! MP4 and QuickTime: the boxes that a player does not need become `free` boxes full of zeros, and so do the
//! tracks that are neither video nor sound. Between the samples, every byte that is not played becomes zero.

mod boxes;
mod camcorder;
mod samples;
mod track;

use std::ops::Range;

use self::boxes::{Kind, Mp4Box};
use self::track::Content;
use crate::metadata::parsing::Damaged;
use crate::model::FileType;
use crate::video::Video;

const TOP_BOXES: [&Kind; 8] = [b"ftyp", b"moov", b"moof", b"mfra", b"sidx", b"ssix", b"styp", b"pdin"];

/// What a box may hold. `None` for one that holds no boxes, or is kept whole.
fn kept_in(parent: &Kind) -> Option<&'static [&'static Kind]> {
    Some(match parent {
        b"moov" => &[b"mvhd", b"trak", b"mvex", b"iods", b"cmov", b"pssh"],
        b"trak" => &[b"tkhd", b"edts", b"mdia", b"tapt"],
        b"mdia" => &[b"mdhd", b"hdlr", b"minf", b"elng"],
        b"minf" => &[b"vmhd", b"smhd", b"nmhd", b"gmhd", b"sthd", b"hdlr", b"dinf", b"stbl"],
        b"stbl" => &[
            b"stsd", b"stts", b"ctts", b"cslg", b"stss", b"stps", b"stsh", b"sdtp", b"stsc", b"stsz",
            b"stz2", b"stco", b"co64", b"padb", b"stdp", b"sbgp", b"sgpd", b"csgp", b"subs", b"saiz",
            b"saio",
        ],
        b"moof" => &[b"mfhd", b"traf", b"pssh"],
        b"traf" => {
            &[b"tfhd", b"tfdt", b"trun", b"sdtp", b"sbgp", b"sgpd", b"subs", b"saiz", b"saio", b"senc"]
        }
        _ => return None,
    })
}

/// `None` unless the file has a video track, whatever brand it claims.
pub fn probe(file: &[u8]) -> Option<Video> {
    let root = Mp4Box::root(file);
    let movie = root.find(file, &[b"moov"])?;
    let track = movie.all(file, b"trak").find(|track| track::content(file, track) == Content::Video)?;
    let header = track::header(file, &track)?;
    // Old QuickTime files have no brand.
    let brand = root.find(file, &[b"ftyp"]).and_then(|brands| brands.fields(file).take(4));
    let file_type = if matches!(brand, None | Some(b"qt  ")) { FileType::QuickTime } else { FileType::Mp4 };
    Some(Video::new(file_type, header.width, header.height))
}

pub fn strip(file: &mut [u8]) -> Result<(), Damaged> {
    let root = Mp4Box::root(file);
    let movie = root.find(file, &[b"moov"]).ok_or(Damaged)?;
    let has_tables =
        movie.all(file, b"trak").any(|track| track.find(file, &[b"mdia", b"minf", b"stbl"]).is_some());
    let played = samples::played_ranges(file, &movie).filter(|_| has_tables);
    let kept = played.as_deref().unwrap_or_default();
    // Fragments name their tracks, so there a track stays, with samples of zeros.
    let keeps_all_tracks = movie.find(file, &[b"mvex"]).is_some();

    let mut at = 0;
    while let Some(top) = Mp4Box::first_in(file, at..file.len()) {
        at = top.content.end;
        if TOP_BOXES.contains(&&top.kind) {
            strip_children(file, &top, keeps_all_tracks);
        } else if top.kind != *b"mdat" && overlapping(kept, top.start..at).is_empty() {
            make_free(file, &top);
        } else if played.is_some() {
            zero_all_but(file, top.content, kept);
        }
    }
    // Some cameras append data that is in no box.
    zero_all_but(file, at..file.len(), kept);
    for range in kept {
        camcorder::strip_records(&mut file[range.clone()]);
    }
    if has_tables && played.is_none() { Err(Damaged) } else { Ok(()) }
}

fn strip_children(file: &mut [u8], parent: &Mp4Box, keeps_all_tracks: bool) {
    let Some(kept) = kept_in(&parent.kind) else { return };
    let mut at = parent.content.start;
    while let Some(child) = Mp4Box::first_in(file, at..parent.content.end) {
        at = child.content.end;
        let is_other_track = child.kind == *b"trak" && track::content(file, &child) == Content::Other;
        if kept.contains(&&child.kind) && (keeps_all_tracks || !is_other_track) {
            strip_children(file, &child, keeps_all_tracks);
        } else {
            make_free(file, &child);
        }
    }
    file[at..parent.content.end].fill(0);
}

fn make_free(file: &mut [u8], unwanted: &Mp4Box) {
    file[unwanted.start + 4..unwanted.start + 8].copy_from_slice(b"free");
    file[unwanted.content.clone()].fill(0);
}

/// `ranges` are sorted and apart.
fn overlapping(ranges: &[Range<usize>], space: Range<usize>) -> &[Range<usize>] {
    let later = &ranges[ranges.partition_point(|range| range.end <= space.start)..];
    &later[..later.partition_point(|range| range.start < space.end)]
}

fn zero_all_but(file: &mut [u8], space: Range<usize>, kept: &[Range<usize>]) {
    let mut at = space.start;
    for range in overlapping(kept, space.clone()) {
        file[at..range.start.max(at)].fill(0);
        at = range.end.min(space.end);
    }
    file[at..space.end].fill(0);
}
