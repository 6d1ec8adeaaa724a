//! A browser that the host has launched.

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::ColorScheme;

use crate::access::Network;
use crate::certificate_proxy::CertificateProxy;
use crate::error::BrowserError;
use crate::load_error::LoadError;
use crate::tabs::Tabs;

#[derive(Clone, Default, PartialEq)]
pub struct LaunchOptions {
    /// With `None`, the driver looks for a browser on the machine.
    pub program: Option<PathBuf>,
    pub headed: bool,
    pub network: Network,
    /// Only for a browser that cannot change it once it runs.
    pub color_scheme: Option<ColorScheme>,
}

#[async_trait]
pub trait BrowserDriver: Send + Sync {
    fn program(&self) -> &Path;

    /// Such as `Chrome/156.0.8078.159`.
    async fn version(&self) -> Result<String, BrowserError>;

    /// Whether several runs may use it at the same time.
    fn serves_parallel_runs(&self) -> bool {
        true
    }

    /// Opens a tab that shares no cookies or storage with any other. Callers use [`Browser::with_fresh_tabs`].
    async fn open_context(&self) -> Result<Tabs, BrowserError>;

    /// Opens a window for a person to use.
    async fn open_window(&self) -> Result<Tabs, BrowserError>;

    /// False if it has ended or is frozen.
    async fn is_alive(&self) -> bool;

    /// Whether it has ended other than by being closed.
    async fn has_crashed(&mut self) -> bool;

    /// Ends the browser and removes its profile.
    async fn close(self: Box<Self>);
}

pub struct Browser(Box<dyn BrowserDriver>, Option<CertificateProxy>);

impl Deref for Browser {
    type Target = dyn BrowserDriver;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl DerefMut for Browser {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.0
    }
}

impl Browser {
    pub fn new(driver: impl BrowserDriver + 'static) -> Browser {
        Browser(Box::new(driver), None)
    }

    /// Keeps the proxy that the browser was started with running for as long as the browser does.
    pub fn behind(self, proxy: CertificateProxy) -> Browser {
        Browser(self.0, Some(proxy))
    }

    /// The cause of a failure in these tabs, where it is one that a step cannot see.
    pub async fn hidden_cause(&self, tabs: &Tabs) -> Option<Failure> {
        let in_the_proxy = tabs
            .all()
            .iter()
            .filter_map(|tab| tab.unreachable())
            .find_map(|url| Some(LoadError::in_the_proxy(self.1.as_ref()?.problem_with(&url)?).failure(&url)));
        tabs.blocking_policy().await.or(in_the_proxy)
    }

    /// Runs `work` in tabs that share no cookies or storage with any others, and then closes them.
    pub async fn with_fresh_tabs<T>(&self, work: impl AsyncFnOnce(&Tabs) -> T) -> Result<T, BrowserError> {
        let tabs = self.open_context().await?;
        let outcome = work(&tabs).await;
        tabs.dispose().await;
        Ok(outcome)
    }

    pub async fn close(self) {
        self.0.close().await;
    }
}
