# An entry for the SDC Testing Competition:
#   docker build -t skidpad .
#   docker run --rm -p 4545:4545 skidpad -p 4545
FROM mambaorg/micromamba:2-debian12-slim
USER root
ENV SKIDPAD_HOME=/opt/skidpad
WORKDIR /skidpad
COPY . .
RUN ./dev build skidpad skidpad_library \
  && ./dev run cmake --install build/release --prefix /usr/local \
  && rm -rf build "$SKIDPAD_HOME/ccache" \
  && micromamba clean --all --yes
USER $MAMBA_USER
EXPOSE 4545
# The evaluator is outside the container, so the server listens on every address in it.
ENTRYPOINT ["skidpad", "serve", "--host", "::"]
