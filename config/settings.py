"""One settings file, fed by the environment. With nothing set, it describes a laptop."""

import os
import socket
import warnings
from pathlib import Path
from typing import Any

import platformdirs
from django.core.exceptions import ImproperlyConfigured

from config import assets, datadir
from config.environment import Environment

env = Environment()
BASE_DIR = Path(__file__).resolve().parent.parent

# Which way to run

REDIS_URL: str = env.str("REDIS_URL", "")
SERVICE = bool(REDIS_URL)
if bool(env.str("DATABASE_URL", "")) != SERVICE:
    raise ImproperlyConfigured("Set both DATABASE_URL and REDIS_URL to run as a service, or neither.")

DATA_DIR = Path(env.str("SPARRING_DATA_DIR", "") or platformdirs.user_data_dir("sparring")).expanduser()
DEBUG = env.bool("SPARRING_DEBUG", False)

LOCAL_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS = [host.strip() for host in env.list("ALLOWED_HOSTS", default=[])] or LOCAL_HOSTS
PERSONAL = set(ALLOWED_HOSTS) <= set(LOCAL_HOSTS)
if DEBUG and not PERSONAL:
    raise ImproperlyConfigured("SPARRING_DEBUG would show every visitor the code and settings. Unset it.")
CSRF_TRUSTED_ORIGINS = env.list("CSRF_TRUSTED_ORIGINS", default=[])

UNSAVED_SECRETS: dict[str, Path] = {}  # By setting. They are saved before the database is first opened.


def secret(variable: str) -> str:
    value, path = env.ENVIRON.get(variable, ""), DATA_DIR / variable.lower()
    if not value and not SERVICE:
        if (stored := datadir.read_secret(path)) is None:
            UNSAVED_SECRETS[variable.removeprefix("SPARRING_")] = path
        value = datadir.new_secret() if stored is None else stored
    if len(value) < 32:
        raise ImproperlyConfigured(
            f"Set {variable} to a random value of at least 32 characters, as from `openssl rand -base64 48`."
        )
    return value


SECRET_KEY = secret("SECRET_KEY")
VAULT_KEY = secret("SPARRING_VAULT_KEY")
VAULT_KEY_FILE = None if env.ENVIRON.get("SPARRING_VAULT_KEY") else DATA_DIR / "sparring_vault_key"

# Database, queue and channel layer

DATABASES: dict[str, dict[str, Any]]
CACHES: dict[str, dict[str, Any]]
CHANNEL_LAYERS: dict[str, dict[str, Any]]
if SERVICE:
    DATABASES = {"default": env.db("DATABASE_URL") | {"ENGINE": "config.postgresql"}}
    DATABASES["default"]["OPTIONS"] = {
        "pool": {
            "min_size": 1,
            "max_size": env.int("SPARRING_DATABASE_POOL", 16),
            "timeout": 10,
            # Tries again every second. Left alone, it would wait twice as long after each failure.
            "reconnect_timeout": 1,
            "reconnect_failed": lambda pool: pool.check(),
        },
        "connect_timeout": 5,
        # Or a frozen worker would keep its row locks from the worker that takes over.
        "options": "-c idle_in_transaction_session_timeout=5s",
        # How `restore` and `rotate_key` can tell that the site is still running.
        "application_name": f"sparring {os.getpid()} {socket.gethostname()}",
        **DATABASES["default"].get("OPTIONS", {}),
    }
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "streams.live.redis_layer.BatchingChannelLayer",
            "CONFIG": {"hosts": [REDIS_URL]},
        }
    }
    CACHES = {"default": {"BACKEND": "accounts.cache.JSONDatabaseCache"}}
    CELERY_BROKER_URL = REDIS_URL
    # Without these two, a worker that holds an unacknowledged message dies when Redis restarts.
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {"ack_emulation": False}
    CELERY_WORKER_DISABLE_PREFETCH = True
    CELERY_BROKER_TRANSPORT_OPTIONS["max_retries"] = 0  # Or each sender would wait seconds for Redis.
else:
    DATABASES = {
        "default": {
            "ENGINE": "config.sqlite",
            "NAME": DATA_DIR / datadir.DATABASE,
            # A deferred transaction fails at once when it meets another writer; an immediate one waits.
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                "init_command": "PRAGMA journal_mode=WAL",
            },
        }
    }
    CHANNEL_LAYERS = {"default": {"BACKEND": "streams.live.memory_layer.InProcessChannelLayer"}}
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
            "OPTIONS": {"MAX_ENTRIES": 100_000},  # A count that is pushed out starts again from nothing.
        }
    }
    CELERY_BROKER_URL = "memory://localhost/"
    CELERY_BROKER_TRANSPORT = "config.memory_queue:Transport"
    CELERY_WORKER_PREFETCH_MULTIPLIER = 0

CELERY_TASK_IGNORE_RESULT = True
CELERY_RESULT_BACKEND_THREAD_SAFE = True  # There is none, and each request's thread would set that up again.
CELERY_TASK_PUBLISH_RETRY = False  # The sweeper queues whatever a lost message leaves behind.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Sparring

RUNS_AT_ONCE: int = env.int("SPARRING_RUNS_AT_ONCE", 0 if PERSONAL else 5)
RUNS_PER_HOUR: int = env.int("SPARRING_RUNS_PER_HOUR", 0 if PERSONAL else 300)
API_REQUESTS_PER_MINUTE: int = env.int("SPARRING_API_REQUESTS_PER_MINUTE", 0 if PERSONAL else 600)
MAX_REQUEST_BYTES: int = env.int("SPARRING_MAX_REQUEST_MB", 128) * 1024 * 1024
STORAGE_BYTES: int = env.int("SPARRING_STORAGE_MB", 0 if PERSONAL else 1024) * 1024 * 1024
WORKER_STREAMS: int = env.int("SPARRING_WORKER_STREAMS", 256)
PRIVATE_ENDPOINTS: list[str] = env.list("SPARRING_PRIVATE_ENDPOINTS", default=[])
PROXY: str = env.str("SPARRING_PROXY", "")
if PROXY and not PROXY.startswith(("http://", "https://")):
    raise ImproperlyConfigured("SPARRING_PROXY must begin with http:// or https://.")
CA_BUNDLE: str = env.str("SPARRING_CA_BUNDLE", "")
if CA_BUNDLE and not Path(CA_BUNDLE).is_file():
    raise ImproperlyConfigured("SPARRING_CA_BUNDLE must name a file of PEM certificates.")
BUILTIN_MODELS: bool = env.bool("SPARRING_BUILTIN_MODELS", PERSONAL)

# Django

INSTALLED_APPS = [
    "config",
    "api",
    "home",
    "feed",
    "rankings",
    "fights",
    "arena",
    "notes",
    "files",
    "streams",
    "providers",
    "vault",
    "accounts",
    "common",
    "allauth",
    "allauth.account",
    "django_htmx",
    "template_partials",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "home.middleware.OneUseMiddleware",  # Outside all that set cookies, which are part of an answer.
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "home.middleware.RefusalMiddleware",
    "home.mishaps.MishapMiddleware",
]

DATA_UPLOAD_MAX_MEMORY_SIZE = 24 * 1024 * 1024  # Fits the longest note, URL-encoded. See common/bodies.py.
ROOT_URLCONF = "config.urls"
ASGI_APPLICATION = "config.asgi.application"
FORM_RENDERER = "home.rendering.FormRenderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["home.templatetags.ui", "template_partials.templatetags.partials"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "accounts.context_processors.site_options",
                "vault.context_processors.vault_state",
            ],
        },
    }
]

STATICFILES_DIRS = [BASE_DIR / "static"]
STATIC_URL = f"/static/{assets.fingerprint(BASE_DIR / 'static')}/"
WHITENOISE_IMMUTABLE_FILE_TEST = None if DEBUG else f"^{STATIC_URL}"
WHITENOISE_USE_FINDERS = True  # So that there is no collectstatic step.
# WhiteNoise reads its small files synchronously, which Django remarks on under ASGI.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

LANGUAGE_CODE = "en"
TIME_ZONE = env.str("SPARRING_TIME_ZONE", "UTC")
USE_I18N = False

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ["UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword"]
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "add_email": "accounts.forms.AddEmailForm",
    "change_password": "accounts.forms.ChangePasswordForm",
    "login": "accounts.forms.LoginForm",
    "reauthenticate": "accounts.forms.ReauthenticateForm",
    "reset_password": "accounts.forms.ResetPasswordForm",
    "reset_password_from_key": "accounts.forms.ResetPasswordKeyForm",
    "set_password": "accounts.forms.SetPasswordForm",
    "signup": "accounts.forms.SignupForm",
}
ACCOUNT_SESSION_REMEMBER = True
SIGN_UP: bool = env.bool("SPARRING_SIGN_UP", True)

PUBLIC_RATE_LIMITS = {
    "signup": "20/10m/ip",
    "login": "30/m/ip",
    "download": "3/10m/user",
    "login_failed": "20/m/ip,10/5m/key",
    "vault_password": "30/m/user,120/m/ip",
    "vote": "30/m/user",
    "report": "10/h/user",
    "report_link": "10/h/ip",
}
# A personal site limits only the guessing of a password.
PERSONAL_RATE_LIMITS = dict.fromkeys(PUBLIC_RATE_LIMITS, "") | {"login_failed": "10/5m/key"}
ACCOUNT_RATE_LIMITS = PERSONAL_RATE_LIMITS if PERSONAL else PUBLIC_RATE_LIMITS
ACCOUNT_RATE_LIMITS |= env.rates("SPARRING_RATE_LIMITS")

# Mail

_mail = env.mail("EMAIL_URL")
globals().update(_mail)
MAIL = bool(_mail)
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = (
    env.str("DEFAULT_FROM_EMAIL", "") or f"Sparring <sparring@{ALLOWED_HOSTS[0].strip('.*')}>"
)
if MAIL and "*" in ALLOWED_HOSTS:
    raise ImproperlyConfigured("With EMAIL_URL, ALLOWED_HOSTS must name the site: links in mail lead there.")
ACCOUNT_EMAIL_VERIFICATION = "none" if not MAIL else "optional" if PERSONAL else "mandatory"
ACCOUNT_SIGNUP_FIELDS = [
    "username*",
    "email*" if MAIL and not PERSONAL else "email",
    "password1*",
    "password2*",
]
ACCOUNT_LOGIN_METHODS = {"username", "email"} if MAIL else {"username"}
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_REAUTHENTICATION_REQUIRED = True  # Whoever changes the address can then reset the password.
ACCOUNT_REAUTHENTICATION_METHODS = {"password"}
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_EMAIL_NOTIFICATIONS = MAIL
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Sparring] "

# Security

HTTPS: bool = env.bool("SPARRING_HTTPS", False)
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("SPARRING_TRUSTED_PROXIES", 1 if HTTPS else 0)
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if HTTPS else None
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
# HSTS for subdomains, and its preload list, would bind sites that are not this one.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "blob:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}
DEFAULT_EXCEPTION_REPORTER_FILTER = "config.reporting.SecretsFilter"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"run": {"()": "streams.engine.logs.RunFilter"}},
    "formatters": {
        "line": {
            "class": "config.logs.TokenHidingFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s%(run)s %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line", "filters": ["run"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "streams": {"level": env.str("SPARRING_LOG_LEVEL", "INFO" if SERVICE else "WARNING")},
    },
}
