//! Flags that adjust the limits.

use chartroom_chart::SizeLimits;
use chartroom_template::Limits;
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// The most steps that templates may take
    #[arg(long, value_name = "COUNT", default_value_t = Limits::default().steps)]
    max_steps: u64,
    /// The most text, lists and maps that templates may make
    #[arg(long, value_name = "BYTES", default_value_t = Limits::default().bytes)]
    max_bytes: u64,
    /// The most include, tpl and template calls under way at once
    #[arg(long, value_name = "COUNT", default_value_t = Limits::default().calls)]
    max_calls: u32,
    /// The largest file in a chart
    #[arg(long, value_name = "BYTES", default_value_t = SizeLimits::default().file)]
    max_file_size: u64,
    /// The largest that a chart archive may be once unpacked
    #[arg(long, value_name = "BYTES", default_value_t = SizeLimits::default().chart)]
    max_chart_size: u64,
}

impl LimitFlags {
    pub fn spec(&self) -> chartroom_model::Limits {
        chartroom_model::Limits {
            steps: Some(self.max_steps),
            bytes: Some(self.max_bytes),
            calls: Some(self.max_calls.into()),
        }
    }

    pub fn sizes(&self) -> SizeLimits {
        SizeLimits { file: self.max_file_size, chart: self.max_chart_size }
    }
}
