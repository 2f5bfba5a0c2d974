use std::io::{self, Read};

/// Turns CRLF and CR into LF, because the CSV reader numbers lines correctly only for LF.
pub struct LfLineEnds<R> {
    inner: R,
    was_cr: bool,
}

impl<R> LfLineEnds<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, was_cr: false }
    }
}

impl<R: Read> Read for LfLineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.inner.read(buffer)?;
            let mut kept = 0;
            for index in 0..read {
                let byte = buffer[index];
                if !(std::mem::replace(&mut self.was_cr, byte == b'\r') && byte == b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            // Zero would mean the end of the file.
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_becomes_one_lf_even_when_split_between_reads() {
        let pieces = b"a\r".chain(&b"\n"[..]).chain(&b"b\rc\n\r\n"[..]);
        assert_eq!(io::read_to_string(LfLineEnds::new(pieces)).unwrap(), "a\nb\nc\n\n");
    }
}
