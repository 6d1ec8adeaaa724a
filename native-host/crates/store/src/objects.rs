//! Object storage in a folder or an S3 bucket. Objects are named by their digest, so identical files are stored once.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::{Attribute, Attributes, ClientOptions, ObjectStore, ObjectStoreExt, PutOptions, RetryConfig};
use surefoot_base::files::create_private_folder;
use surefoot_base::outcome::Failure;
use surefoot_base::secrets::{STORAGE_KEYS, keyring};
use surefoot_base::settings::{Storage, StorageLocation};
use surefoot_base::{digest, web};

#[derive(Debug)]
pub struct Objects {
    settings: Storage,
    place: StorageLocation,
    /// Created on first use, so that misconfigured storage fails only the operations that need it.
    client: OnceLock<Box<dyn ObjectStore>>,
}

/// A file's object name and its bytes as they are stored, possibly compressed.
pub struct Packed {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Names a file by its digest and gzips it. JPEG and PNG files stay as they are, because they are already compressed
/// and a CDN can then serve them directly.
pub fn pack(file: &str, content: Vec<u8>) -> std::io::Result<Packed> {
    let digest = digest::sha256(&content);
    let (kind, bytes) = match file.rsplit_once('.') {
        Some((_, kind @ ("jpg" | "png"))) => (kind, content),
        _ => {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(&content)?;
            ("gz", encoder.finish()?)
        }
    };
    Ok(Packed { name: format!("{}/{digest}.{kind}", &digest[..2]), bytes })
}

impl Objects {
    pub fn new(home: &Path, settings: &Storage) -> Objects {
        let place = settings.place.clone().unwrap_or_else(|| StorageLocation::Folder(home.join("objects")));
        Objects { settings: settings.clone(), place, client: OnceLock::new() }
    }

    /// Whether the user configured the storage location, in which case other machines may read from it too.
    pub fn is_shared(&self) -> bool {
        self.settings.place.is_some()
    }

    pub fn public_url(&self, name: &str) -> Option<String> {
        let cdn = self.settings.cdn.as_ref().filter(|_| !name.ends_with(".gz"))?;
        Some(format!("{}/{name}", cdn.as_str().trim_end_matches('/')))
    }

    pub async fn put(&self, Packed { name, bytes }: Packed) -> Result<(), Failure> {
        let mut attributes = Attributes::new();
        if let StorageLocation::Bucket { .. } = self.place {
            let kind = mime_guess::from_path(&name).first_or_octet_stream().to_string();
            attributes.insert(Attribute::ContentType, kind.into());
            attributes.insert(Attribute::CacheControl, "max-age=31536000, immutable".into());
        }
        let options = PutOptions { attributes, ..PutOptions::default() };
        let put = self.client()?.put_opts(&self.path(&name), bytes.into(), options).await;
        put.map(drop).map_err(|error| self.failure(&error))
    }

    pub async fn get(&self, name: &str) -> Result<Option<Vec<u8>>, Failure> {
        let client = self.client()?;
        let bytes = match async { client.get(&self.path(name)).await?.bytes().await }.await {
            Err(object_store::Error::NotFound { .. }) => return Ok(None),
            bytes => bytes.map_err(|error| self.failure(&error))?,
        };
        let mut content = Vec::new();
        if !name.ends_with(".gz") {
            content = bytes.into();
        } else if GzDecoder::new(&bytes[..]).take(LARGEST + 1).read_to_end(&mut content).is_err() {
            content.clear();
        }
        // The digest is verified because an accepted baseline is copied from storage into the user's project.
        if !name.contains(&digest::sha256(&content)) {
            return Err(Failure::environment(format!("The object {name} in {} is damaged.", self.site())));
        }
        Ok(Some(content))
    }

    pub async fn delete(&self, name: &str) -> Result<(), Failure> {
        match self.client()?.delete(&self.path(name)).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(self.failure(&error)),
        }
    }

    pub fn site(&self) -> String {
        match &self.place {
            StorageLocation::Folder(folder) => folder.display().to_string(),
            StorageLocation::Bucket { name, prefix } => format!("s3://{name}/{prefix}"),
        }
    }

    fn path(&self, name: &str) -> object_store::path::Path {
        match &self.place {
            StorageLocation::Folder(_) => name.into(),
            StorageLocation::Bucket { prefix, .. } => format!("{prefix}/{name}").into(),
        }
    }

    fn client(&self) -> Result<&dyn ObjectStore, Failure> {
        if let Some(client) = self.client.get() {
            return Ok(client.as_ref());
        }
        let client: Box<dyn ObjectStore> = match &self.place {
            StorageLocation::Folder(folder) => {
                create_private_folder(folder).map_err(|error| self.failure(&error))?;
                let local = LocalFileSystem::new_with_prefix(folder).map_err(|error| self.failure(&error))?;
                Box::new(local.with_fsync(true))
            }
            StorageLocation::Bucket { name, .. } => {
                Box::new(self.bucket(name)?.build().map_err(|error| self.failure(&error))?)
            }
        };
        Ok(self.client.get_or_init(|| client).as_ref())
    }

    /// Configures the S3 client. Keys are required, because without them the library would contact a cloud metadata
    /// service that the user never configured.
    fn bucket(&self, name: &str) -> Result<AmazonS3Builder, Failure> {
        let variable = |name: &str| std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        let [id, key] = STORAGE_KEYS.map(|name| variable(name).or_else(|| keyring::get(name).ok().flatten()));
        let (id, key) = id.zip(key).ok_or_else(|| {
            Failure::usage(format!("{} needs {}.", self.site(), STORAGE_KEYS.join(" and ")))
                .with_remedy("Set both in the environment, or keep them with `surefoot secret set`.")
        })?;
        web::set_up_tls();
        let endpoint = self.settings.endpoint.as_ref();
        let is_plain = endpoint.is_some_and(|url| url.scheme() == "http");
        let options = ClientOptions::new().with_allow_http(is_plain).with_no_system_certificates(is_plain);
        let options = options.with_timeout(Duration::from_secs(300)).with_read_timeout(Duration::from_secs(20));
        let outgoing = &self.settings.outgoing;
        let trusted = outgoing.ca_certificates.iter().flat_map(|it| object_store::Certificate::from_der(it));
        let mut options = trusted.fold(options, ClientOptions::with_root_certificate);
        if let Some((proxy, bypass)) = web::proxy_for(outgoing)?.filter(|_| !endpoint.is_some_and(web::is_loopback)) {
            options = options.with_proxy_url(proxy).with_proxy_excludes(bypass);
        }
        let region = self.settings.region.clone().or_else(|| variable("AWS_REGION"));
        // Failed uploads are retried later, so few retries are needed here and a run does not wait long.
        let retry = RetryConfig { max_retries: 2, retry_timeout: Duration::from_secs(5), ..RetryConfig::default() };
        let mut builder = AmazonS3Builder::new().with_bucket_name(name).with_client_options(options).with_retry(retry);
        // Some services that speak S3 lack the call that deletes several objects.
        builder = builder.with_disable_bulk_delete(true).with_region(region.as_deref().unwrap_or("us-east-1"));
        builder = builder.with_access_key_id(id).with_secret_access_key(key);
        builder = variable("AWS_SESSION_TOKEN").into_iter().fold(builder, AmazonS3Builder::with_token);
        Ok(endpoint.iter().fold(builder, |builder, url| builder.with_endpoint(url.as_str().trim_end_matches('/'))))
    }

    fn failure(&self, error: &dyn std::error::Error) -> Failure {
        let cause = surefoot_core::words::clip(web::root_cause(error), 300);
        Failure::environment(format!("The storage at {} cannot be used: {cause}.", self.site()))
            .with_remedy("Check storage.url and storage.endpoint, the keys, and that the storage is up.")
    }
}

/// The size limit for uploads. A larger file, such as a big download, stays in the run's folder.
pub const LARGEST: u64 = 256 << 20;
