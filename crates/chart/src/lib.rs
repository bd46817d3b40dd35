//! Helm charts from bytes to manifests, with no I/O.
//!
//! [`unpack`] or [`from_folder`] gives a chart's files, [`Chart::load`] parses them, [`UserValues::merge`] reads what
//! the user supplied, and [`render`] does the rest. Its stages are public too, in this order: [`resolve`],
//! [`coalesce`], [`validate`], [`execute`] and [`Manifest::collect`].

mod error;
mod files;
mod index;
mod load;
mod render;
mod schema;
mod values;

pub use error::{Error, ErrorKind, Place, Result, Violation};
pub use files::{File, Ignore, SizeLimits, flatten, from_folder, pack, unpack};
pub use index::{IndexEntry, choose_version, index_charts, index_entries};
pub use load::{Chart, Dependency, Maintainer, Metadata, Part};
pub use render::{
    Document, Execution, Hook, HookEvent, ImageReference, Manifest, Options, Output, Release, Render, Resolved,
    Selection, execute, execute_only, execute_without, render, resolve, split_documents, write_document,
};
pub use schema::{Validator, validate};
pub use values::{
    Change, Event, History, Location, Reading, Source, SourceKind, Sources, Step, Switch, UserValues, ValuePath,
    ValuesFile, coalesce, coalesce_stored, coalesce_tables, is_json_object,
};
