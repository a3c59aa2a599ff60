# From the repository's root: docker build -f deploy/Dockerfile -t deerflow-projects .
FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/deerflow
WORKDIR /source
COPY requirements.txt .
RUN /opt/deerflow/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/deerflow/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm
# PDFs and PNGs are drawn with the server's fonts.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/deerflow /opt/deerflow
RUN useradd --uid 10001 --create-home deerflow && install -d -o deerflow -m 700 /data
USER deerflow
ENV PATH=/opt/deerflow/bin:$PATH DEERFLOW_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
CMD ["deerflow-projects", "serve", "--host", "0.0.0.0"]
