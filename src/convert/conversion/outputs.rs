//! Stages, fills and commits each kind of output.

use super::Conversion;
use crate::Result;
use crate::codec::{Codec, CompressWriter};
use crate::convert::encoders::{Batches, JsonLines, Shape};
use crate::convert::source::{Counts, Reading};
use crate::convert::types::Type;
use crate::error::error;
use crate::fs::{StagedDir, StagedFile};
use crate::seqfile::{Header, MapFileWriter, Writer};

impl Conversion {
    fn header(&self, [key, value]: &[Type; 2]) -> Result<Header> {
        let mut header = Header::new(key.header_class()?, value.header_class()?);
        header.layout = self.layout;
        header.metadata.clone_from(&self.stored.metadata);
        Ok(header)
    }

    fn stage(&self) -> Result<StagedFile> {
        StagedFile::create(&self.output, self.existing, &self.inputs)
    }

    pub(super) fn write_sequence_file(&self, shape: &Shape, reading: &Reading) -> Result<Counts> {
        let header = self.header(shape.types)?;
        let writer = match &self.appended {
            None => Writer::new(self.stage()?, header)?,
            Some(old) if old.header().layout != header.layout => {
                return Err(
                    error!(Usage, "--append keeps the file's own layout and codec")
                        .in_file(&self.output)
                        .with_hint("leave out --layout and --codec"),
                );
            }
            Some(old) => {
                old.check_classes(&header, "the input")?;
                Writer::continuing(self.stage()?, old)?
            }
        };
        let encoder = Batches {
            shape,
            append: Writer::append_batch,
        };
        let (writer, counts) = self
            .source
            .scan(reading, &encoder, writer.threads(self.threads))?;
        let mut staged = writer.finish()?;
        if let Some(old) = self.before_append {
            staged.replace_only(old);
        }
        staged.commit().map(|()| counts)
    }

    pub(super) fn write_map_file(&self, shape: &Shape, reading: &Reading) -> Result<Counts> {
        let (header, order) = (self.header(shape.types)?, &shape.types[0].schema);
        order.check_orderable().map_err(|error| {
            error
                .context("a MapFile's keys need an order")
                .with_hint("describe them with --key or --jar")
        })?;
        let folder = StagedDir::create(&self.output, self.existing, &self.inputs)?;
        let (data, index) = (folder.create_file("data")?, folder.create_file("index")?);
        let writer = MapFileWriter::new(data, index, header, Some(order.clone()))?;
        let encoder = Batches {
            shape,
            append: MapFileWriter::append_batch,
        };
        let (writer, counts) = self
            .source
            .scan(reading, &encoder, writer.threads(self.threads))?;
        let (data, index) = writer.finish()?;
        data.finish()?;
        index.finish()?;
        folder.commit().map(|()| counts)
    }

    pub(super) fn write_json_lines(&self, shape: &Shape, reading: &Reading) -> Result<Counts> {
        let codec = self.layout.codec();
        if codec != Codec::from_path(self.output.name()) && !self.output.is_stdio() {
            return Err(error!(Usage, "JSON Lines is compressed as its name says")
                .in_file(&self.output)
                .with_hint(
                    "end the name in .jsonl.gz or .jsonl.zst, with no --codec or --layout",
                ));
        }
        let (staged, counts) = match codec {
            None => self
                .source
                .scan(reading, &JsonLines::new(shape), self.stage()?)?,
            Some(codec) => {
                let sink = CompressWriter::new(codec, self.stage()?, self.threads);
                let (sink, counts) = self.source.scan(reading, &JsonLines::new(shape), sink)?;
                (sink.finish()?, counts)
            }
        };
        staged.commit().map(|()| counts)
    }

    #[cfg(feature = "parquet")]
    pub(super) fn write_parquet(
        &self,
        shape: &Shape,
        reading: &Reading,
        notes: &mut Vec<String>,
    ) -> Result<Counts> {
        use crate::convert::parquet::{Table, TableWriter};
        let table = match &shape.splitter {
            Some(splitter) => Table::of_rows(splitter),
            None => Table::of_records(shape.types, &self.stored),
        };
        let writer = TableWriter::new(self.stage()?, table, self.layout.codec(), self.threads)?;
        let encoder = Batches {
            shape,
            append: TableWriter::append_batch,
        };
        let (writer, counts) = self.source.scan(reading, &encoder, writer)?;
        writer.finish(notes)?.commit().map(|()| counts)
    }

    #[cfg(not(feature = "parquet"))]
    pub(super) fn write_parquet(
        &self,
        _: &Shape,
        _: &Reading,
        _: &mut Vec<String>,
    ) -> Result<Counts> {
        Err(crate::convert::format::no_parquet())
    }
}
