# Installs the .deb that `./dev package` has put in dist. Nothing is compiled here.
ARG PG_MAJOR=18
FROM pgvector/pgvector:pg${PG_MAJOR}-trixie

RUN --mount=type=bind,source=dist,target=/dist \
    dpkg --install /dist/postgresql-"${PG_MAJOR}"-memory_*.deb

CMD ["postgres", "-c", "shared_preload_libraries=memory"]
