FROM python:3.12-slim AS build
RUN python -m venv /opt/whyset
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY whyset whyset
RUN /opt/whyset/bin/pip install --no-cache-dir --constraint constraints.txt ".[otel]"

FROM python:3.12-slim
RUN useradd --uid 10001 --home-dir /var/lib/whyset whyset \
    && install -d -o whyset -m 700 /var/lib/whyset \
    && install -d /runbooks
COPY --from=build /opt/whyset /opt/whyset
ENV PATH=/opt/whyset/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    WHYSET_HOME=/var/lib/whyset \
    WHYSET_RUNBOOKS=/runbooks
USER 10001
WORKDIR /var/lib/whyset
VOLUME /var/lib/whyset
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=8s --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health', timeout=7)"]
ENTRYPOINT ["whyset"]
CMD ["serve", "--host", "0.0.0.0"]
