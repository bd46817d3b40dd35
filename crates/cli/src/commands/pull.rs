//! `chartroom pull`

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};
use chartroom_chart::{SizeLimits, unpack};
use chartroom_remote::{Destination, save};
use chartroom_session::load_chart;
use chartroom_value::HelmVersion;
use clap::Args;

use crate::flags::{GlobalFlags, SourceFlags};

#[derive(Args)]
pub struct Pull {
    /// repo/name, a URL, an oci:// reference, or a name in --repo
    #[arg(required = true, value_name = "CHART")]
    charts: Vec<String>,
    /// Where to save
    #[arg(short, long, value_name = "FOLDER", default_value = ".")]
    destination: PathBuf,
    /// Save the chart's folder instead of its archive
    #[arg(long)]
    untar: bool,
    /// Where to put that folder, within --destination
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    untardir: PathBuf,
    #[arg(long, hide = true)]
    verify: bool,
    #[arg(long, hide = true)]
    prov: bool,
    #[command(flatten)]
    source: SourceFlags,
}

impl Pull {
    pub fn run(&self, global: &GlobalFlags) -> Result<()> {
        if self.verify || self.prov {
            bail!("chartroom does not support Helm's flag --{}", if self.verify { "verify" } else { "prov" });
        }
        let client = self.source.access.client(global.helm, SizeLimits::default());
        for chart in &self.charts {
            let archive = client.chart(self.source.reference(chart))?;
            if self.untar {
                expand(&archive.data, &self.destination.join(&self.untardir), global.helm)?;
            } else {
                save(&self.destination.join(archive.file_name), &archive.data, Destination::Derived)?;
            }
        }
        Ok(())
    }
}

fn expand(archive: &[u8], parent: &Path, helm: HelmVersion) -> Result<()> {
    let sizes = SizeLimits::default();
    let files = unpack(archive, sizes)?;
    let name =
        load_chart(files.clone(), helm, sizes).map_err(|failure| failure.explain(false))?.metadata().name.clone();
    for path in files.iter().map(|file| &file.path).chain([&name]) {
        let stays_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(stays_inside, "failed to untar: {path:?} would be written outside {}", parent.display());
    }
    let folder = parent.join(name);
    if folder.symlink_metadata().is_ok() {
        bail!("failed to untar: a file or directory with the name {} already exists", folder.display());
    }
    files.iter().try_for_each(|file| save(&folder.join(&file.path), &file.data, Destination::Derived))
}
