# shellcheck shell=ksh disable=SC2154
# Arm's neural statistics layer. It measures nothing, and copies the capture that the test prepared for the mode.

layer_is_loaded() {
  slurp "/state/running/$package.layers" && [ -n "$value" ] || return
  log I GraphicsEnvironment "GPU debug layers enabled for $package"
  [[ :${value%?}: = *:VK_LAYER_LGL_neural_statistics:* && $outcome != no_layer ]] &&
    [[ -r libVkLayerNeuralStatistics.so && -s libVkLayerNeuralStatistics.so ]] &&
    log I vulkan "Loaded layer VK_LAYER_LGL_neural_statistics"
}

# layer_setting KEY DEFAULT: sets $value. A property wins over the file, even an empty one.
layer_setting() {
  for prefix in nxstats vulkan.lgl_neural_statistics vulkan.neural_statistics vulkan; do
    slurp "/state/properties/debug.$prefix.$1" && return
  done
  slurp /state/properties/debug.vulkan.khronos_profiles.settings_path
  typeset file=$value
  [ ! -d "$file" ] || file=$file/vk_layer_settings.txt
  value=$2
  [ -r "$file" ] || return 0
  while IFS= read -r line || [ -n "$line" ]; do
    line=${line%%#*}
    if [[ $line = *( )"lgl_neural_statistics.$1"*( )=* ]]; then
      value=${line#*=} value=${value##+( )} value=${value%%+( )}
    fi
  done <"$file"
}

layer_refuse() {
  log I VkLayerNeuralStatistics "$1"
  return 1
}

# vkCreateInstance. Leaves $folder empty if the layer is not there.
layer_begin() {
  folder=
  layer_is_loaded || return 0
  layer_setting statistics_mode 0 && mode=$value
  layer_setting dispatch_filter '' && filter=$value
  layer_setting capture_folder "/data/local/tmp/neural_statistics-p$$-0" && folder=$value
  print -r -- "$mode|$filter|$folder|$(sha256sum -b libVkLayerNeuralStatistics.so)" >>"$app/layer_starts"
  [[ -n $folder && $mode = [01] && $filter = ?(+([0-9])?(-+([0-9]))) ]] ||
    layer_refuse "Neural statistics capture configuration error: invalid setting" || return
  mkdir -p "${folder%/*}" && mkdir "$folder" ||
    layer_refuse "Structured capture writer failed to start: cannot create $folder" || return
  cp -R "$app/capture$mode/." "$folder" && layer_write_status 's/"complete"/"incomplete"/'
}

layer_write_status() {
  sed -e "$1" -e "s/\(\"dispatch_filter\": *\)\"[^\"]*\"/\1\"$filter\"/" "$app/capture$mode/capture.json" \
    >"$folder/.capture-internal-0.tmp" && mv "$folder/.capture-internal-0.tmp" "$folder/capture.json"
}

# vkDestroyInstance
layer_end() {
  [[ -z $folder || $outcome = incomplete ]] || layer_write_status 's/^//'
}
