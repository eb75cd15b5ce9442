//! SequenceFiles and MapFiles, held against files that Hadoop wrote.

mod damage;
mod limits;
mod mapfile;
mod reading;
mod splits;
mod support;
mod verifying;
mod writing;
