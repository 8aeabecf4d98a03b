# The program and the Python client, from the wheel:
#   ./run wheel && podman build -t tracezoom .
FROM python:3.13-slim
COPY dist/tracezoom-*.whl /tmp/
RUN pip install --no-cache-dir --no-index /tmp/tracezoom-*.whl && useradd --create-home --uid 1000 tracezoom
USER 1000
ENTRYPOINT ["tracezoom"]
