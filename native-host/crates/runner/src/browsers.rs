//! Starting a browser. This is the one place that chooses a driver.

use std::sync::Arc;

use surefoot_base::outcome::Failure;
use surefoot_driver::{Browser, LaunchOptions};
use tokio::sync::Mutex;

pub async fn launch(options: &LaunchOptions) -> Result<Browser, Failure> {
    surefoot_cdp::launch(options).await
}

/// One browser for many runs. If it crashes, only the runs in progress are lost, and the next run gets a new one.
pub struct SharedBrowser {
    options: LaunchOptions,
    current: Mutex<Arc<Browser>>,
}

impl SharedBrowser {
    pub async fn launch(options: LaunchOptions) -> Result<SharedBrowser, Failure> {
        Ok(SharedBrowser { current: Mutex::new(Arc::new(launch(&options).await?)), options })
    }

    /// If a new browser will not start, this returns the dead one, and a run in it then fails as "closed".
    pub async fn get(&self) -> Arc<Browser> {
        let mut current = self.current.lock().await;
        if !current.is_alive().await
            && let Ok(new) = launch(&self.options).await
        {
            tracing::warn!("the browser had ended, so another was started");
            *current = Arc::new(new);
        }
        Arc::clone(&current)
    }

    pub async fn close(self) {
        if let Some(browser) = Arc::into_inner(self.current.into_inner()) {
            browser.close().await;
        }
    }
}
