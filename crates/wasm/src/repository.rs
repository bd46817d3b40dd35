//! A repository's index, as the page lists it.

use chartroom_chart::{IndexEntry, Result, index_charts, index_entries};
use chartroom_protocol::Listed;
use chartroom_value::HelmVersion;

/// The versions of `chart`, or with no name the charts.
pub fn listed(index: &[u8], chart: &str, helm: HelmVersion) -> Result<Vec<Listed>> {
    if chart.is_empty() {
        return Ok(index_charts(index)?.into_iter().map(|label| Listed { label, ..Listed::default() }).collect());
    }
    let listed = |IndexEntry { version, app_version, urls, digest, .. }| Listed {
        label: version,
        app_version,
        url: urls.into_iter().next().unwrap_or_default(),
        digest,
    };
    Ok(index_entries(index, chart, helm)?.into_iter().map(listed).collect())
}
