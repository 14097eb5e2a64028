# From the top of the checkout: docker build -f deploy/Dockerfile -t sparring .
FROM python:3.13-slim-trixie AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN uv venv /opt/sparring && uv pip install --python /opt/sparring --compile-bytecode --no-cache .

FROM python:3.13-slim-trixie
# For `sparring backup` and `restore`. Its version (17) must not be older than the server's.
RUN apt-get update \
 && apt-get install -y --no-install-recommends postgresql-client \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 10001 sparring \
 && install -d -o sparring -m 700 /backups
COPY --from=build /opt/sparring /opt/sparring
ENV PATH=/opt/sparring/bin:$PATH PYTHONUNBUFFERED=1
USER sparring
WORKDIR /home/sparring
# Without DATABASE_URL, the data folder is in here, and must outlive the container.
VOLUME /home/sparring
EXPOSE 8000
ENTRYPOINT ["sparring"]
# It refuses to start until ALLOWED_HOSTS names the site: docker run -e ALLOWED_HOSTS=sparring.example.org ...
CMD ["serve", "--host", "0.0.0.0"]
